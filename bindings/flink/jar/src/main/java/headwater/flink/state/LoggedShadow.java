package headwater.flink.state;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.NodeLog;
import headwater.flink.ancestry.Nodes;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalValueState;

/**
 * The shadow of a window's contents, which are added to often and read once, if at all. What is
 * added waits in one log, and reaches Flink's state only if it is read or a checkpoint comes first.
 */
final class LoggedShadow extends KeyedShadow {
  private static final int MOST_BYTES = 16 << 20;
  private static final int BYTES_PER_ENTRY = 100;
  // Once so many entries have gone, and most of them, the rest are not worth keeping the log for.
  private static final int ENOUGH_GONE = 1024;
  // Entries are looked up this many at a time, so that their cache misses can overlap.
  private static final int BATCH = 256;

  private final TypeSerializer<Object> namespaceSerializer;
  private final NodeLog log = new NodeLog();
  private final EntryNumbers entries = new EntryNumbers();
  private int[] lastPieces = new int[8];
  private int waitingEntries;
  private Cap waitingCap;
  private Object namespace;

  // The key and namespace of each of the log's latest pieces, which are in no list yet.
  private final Object[] unlinked = new Object[2 * BATCH];
  private int unlinkedCount;
  private int latestPiece;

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
    if (waitingCap == null) {
      waitingCap = cap;
    } else if (cap != waitingCap) {
      storeCurrent();
      super.append(null, more, cap);
      return;
    }
    latestPiece = log.append(more);
    // On disk, Flink lets operators reuse the objects of keys.
    int at = 2 * unlinkedCount++;
    unlinked[at] = store.isOnHeap ? store.backend.getCurrentKey() : store.copyOfKey();
    unlinked[at + 1] = store.isOnHeap ? namespace : namespaceSerializer.copy(namespace);
    if (unlinkedCount == BATCH || log.byteCount() > MOST_BYTES) {
      link();
      if (log.byteCount() + entries.count() * BYTES_PER_ENTRY > MOST_BYTES
          || entries.count() > 8 * waitingEntries + ENOUGH_GONE) {
        store.keepingKey(this::flush);
      }
    }
  }

  @Override
  public Nodes get(Object mapKey) throws Exception {
    storeCurrent();
    return super.get(null);
  }

  @Override
  public void set(Object mapKey, Lineage all, Cap cap) throws Exception {
    Nodes kept = all.keep();
    takeCurrent();
    super.set(null, kept, cap);
  }

  @Override
  public void clear() {
    takeCurrent();
    super.clear();
  }

  @Override
  void flush() throws Exception {
    link();
    for (int number = 0; number < entries.count(); number++) {
      int last = take(number);
      if (last != NodeLog.NONE) {
        store.backend.setCurrentKey(entries.key(number));
        super.setNamespace(entries.namespace(number));
        super.append(null, log.list(last), waitingCap);
      }
    }
    entries.clear();
    log.clear();
  }

  private void link() {
    for (int i = 0; i < unlinkedCount; i++) {
      int number = entries.numberOf(unlinked[2 * i], unlinked[2 * i + 1]);
      if (number == lastPieces.length) {
        lastPieces = Arrays.copyOf(lastPieces, 2 * number);
      }
      int piece = latestPiece - unlinkedCount + 1 + i;
      waitingEntries += lastPieces[number] == NodeLog.NONE ? 1 : 0;
      log.link(lastPieces[number], piece);
      lastPieces[number] = piece;
    }
    unlinkedCount = 0;
  }

  /** Also makes the current namespace that of Flink's state. */
  private int takeCurrent() {
    link();
    super.setNamespace(namespace);
    return take(entries.find(store.backend.getCurrentKey(), namespace));
  }

  private void storeCurrent() throws Exception {
    int last = takeCurrent();
    if (last != NodeLog.NONE) {
      super.append(null, log.list(last), waitingCap);
    }
  }

  /** Returns an entry's last piece, and leaves it with none. */
  private int take(int number) {
    if (number == EntryNumbers.ABSENT || lastPieces[number] == NodeLog.NONE) {
      return NodeLog.NONE;
    }
    int last = lastPieces[number];
    lastPieces[number] = NodeLog.NONE;
    waitingEntries--;
    return last;
  }
}
