package headwater.flink.state;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.NodeLog;
import headwater.flink.ancestry.Nodes;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalValueState;

/**
 * The shadow of a state that is added to often and read seldom, as a window's contents are. What is
 * added waits in one log, so an entry that is cleared before the next checkpoint seldom reaches
 * Flink's state.
 */
final class LoggedShadow extends KeyedShadow {
  private static final int MOST_BYTES = 16 << 20;
  private static final int BYTES_PER_ENTRY = 100;
  // Once so many entries have gone, and most of them, the rest are not worth keeping the log for.
  private static final int ENOUGH_GONE = 1024;

  private final TypeSerializer<Object> namespaceSerializer;
  private final NodeLog log = new NodeLog();
  private final EntryNumbers entries = new EntryNumbers();
  private final BitSet readEntries = new BitSet();
  private int[] lastPieces = new int[8];
  private int waitingEntries;
  private Cap waitingCap;
  private Object namespace;

  LoggedShadow(ShadowStore store, String name, InternalValueState<Object, Object, byte[]> state) {
    super(store, name, state);
    namespaceSerializer = state.getNamespaceSerializer().duplicate();
  }

  @Override
  void setNamespace(Object value) {
    namespace = value;
  }

  @Override
  public void append(Object mapKey, Lineage more, Cap cap) throws Exception {
    if (cap != waitingCap) {
      if (waitingCap != null) {
        storeWaiting(findCurrent());
        super.append(null, more, cap);
        return;
      }
      waitingCap = cap;
    }
    int number = entries.find(store.backend.getCurrentKey(), namespace);
    if (number == EntryNumbers.ABSENT) {
      number = addCurrent();
    }
    int last = lastPieces[number];
    waitingEntries += last == NodeLog.NONE ? 1 : 0;
    lastPieces[number] = log.append(last, more);
    if (log.byteCount() + entries.count() * BYTES_PER_ENTRY > MOST_BYTES) {
      store.keepingKey(this::flush);
    }
  }

  private int addCurrent() throws Exception {
    // Dropping cleared entries means storing the waiting ones, so on disk it is put off longer.
    if (entries.count() > (store.isOnHeap ? 8L : 64L) * waitingEntries + ENOUGH_GONE) {
      store.keepingKey(this::flush);
    }
    // On disk, Flink lets operators reuse the objects of keys.
    int number =
        store.isOnHeap
            ? entries.add(store.backend.getCurrentKey(), namespace)
            : entries.add(store.copyOfKey(), namespaceSerializer.copy(namespace));
    if (number == lastPieces.length) {
      lastPieces = Arrays.copyOf(lastPieces, 2 * number);
    }
    return number;
  }

  @Override
  public Nodes get(Object mapKey) throws Exception {
    int number = findCurrent();
    // Most entries are cleared right after their first read, and need never reach the disk.
    if (isWaiting(number) && !mayBeStored() && !readEntries.get(number)) {
      readEntries.set(number);
      return Nodes.ofEntry(appended(null, log.list(lastPieces[number]), waitingCap));
    }
    storeWaiting(number);
    return super.get(null);
  }

  @Override
  public void set(Object mapKey, Lineage all, Cap cap) throws Exception {
    Nodes kept = all.keep();
    take(findCurrent());
    super.set(null, kept, cap);
  }

  @Override
  public void clear() {
    take(findCurrent());
    super.clear();
  }

  @Override
  void flush() throws Exception {
    for (int number = 0; number < entries.count(); number++) {
      if (isWaiting(number)) {
        store.backend.setCurrentKey(entries.key(number));
        super.setNamespace(entries.namespace(number));
        storeWaiting(number);
      }
    }
    readEntries.clear();
    entries.clear();
    log.clear();
  }

  /** Also makes the current namespace that of Flink's state. */
  private int findCurrent() {
    super.setNamespace(namespace);
    return entries.find(store.backend.getCurrentKey(), namespace);
  }

  private void storeWaiting(int number) throws Exception {
    int last = take(number);
    if (last != NodeLog.NONE) {
      super.append(null, log.list(last), waitingCap);
    }
  }

  private boolean isWaiting(int number) {
    return number != EntryNumbers.ABSENT && lastPieces[number] != NodeLog.NONE;
  }

  /** Returns an entry's last piece, and leaves it with none. */
  private int take(int number) {
    if (!isWaiting(number)) {
      return NodeLog.NONE;
    }
    int last = lastPieces[number];
    lastPieces[number] = NodeLog.NONE;
    waitingEntries--;
    return last;
  }
}
