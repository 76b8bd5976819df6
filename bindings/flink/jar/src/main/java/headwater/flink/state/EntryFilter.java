package headwater.flink.state;

/**
 * A Bloom filter, with one hash, of the keys and namespaces that a state on disk has. It spares the
 * backend most reads and deletions of entries that are not there.
 */
final class EntryFilter {
  private static final int LEAST_WORDS = 1 << 10;
  private static final int MOST_WORDS = 1 << 17;
  private static final int ENTRIES_PER_WORD = 4;

  // Null while the state may have any entry.
  private long[] words;
  private int setBits;

  /** Says that the state is empty, or that all its entries are about to be added. */
  void reset() {
    int wanted = Math.max(LEAST_WORDS, 2 * Integer.highestOneBit(setBits / ENTRIES_PER_WORD));
    words = new long[Math.min(wanted, MOST_WORDS)];
    setBits = 0;
  }

  void add(Object key, Object namespace) {
    if (!mayContain(key, namespace)) {
      int bit = bitOf(key, namespace);
      words[bit >>> 6] |= 1L << bit;
      setBits++;
    }
  }

  boolean mayContain(Object key, Object namespace) {
    if (words == null) {
      return true;
    }
    int bit = bitOf(key, namespace);
    return (words[bit >>> 6] & 1L << bit) != 0;
  }

  private int bitOf(Object key, Object namespace) {
    return EntryNumbers.hashOf(key, namespace)
        >>> Integer.numberOfLeadingZeros(64 * words.length - 1);
  }
}
