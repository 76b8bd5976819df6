package headwater.flink.state;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.ancestry.Nodes;

/**
 * The ancestry of one of the job's states, kept in Flink's state under the same key and namespace.
 * So Flink checkpoints and rescales it. Entries are plain byte arrays, which need no class of ours
 * to be restored. `mapKey` is null but for map state.
 */
public abstract class Shadow {
  private static final int FIRST_CAPACITY = 120;

  private final NodeBuffer cursor = new NodeBuffer(0);

  abstract byte[] load(Object mapKey) throws Exception;

  /** `entry` may be kept, and be appended to in place. */
  abstract void store(Object mapKey, byte[] entry) throws Exception;

  /** Whether {@link #load} gives the stored array itself, rather than a copy. */
  abstract boolean isOnHeap();

  abstract void setNamespace(Object namespace);

  public abstract void remove(Object mapKey) throws Exception;

  /** Removes all that the current key and namespace have. */
  public abstract void clear() throws Exception;

  /** May change the current key. */
  abstract void sweep(HeldInputs held) throws Exception;

  /** Puts all that is waiting into Flink's state. May change the current key. */
  void flush() throws Exception {}

  /** Null if there is none. */
  public Nodes get(Object mapKey) throws Exception {
    byte[] entry = load(mapKey);
    return entry == null ? null : Nodes.ofEntry(entry);
  }

  public void append(Object mapKey, Lineage more, Cap cap) throws Exception {
    byte[] before = load(mapKey);
    byte[] after = appended(before, more, cap);
    if (after != before || !isOnHeap()) {
      save(mapKey, after);
    }
  }

  public void set(Object mapKey, Lineage all, Cap cap) throws Exception {
    save(mapKey, appended(null, all, cap));
  }

  final void save(Object mapKey, byte[] entry) throws Exception {
    store(mapKey, isOnHeap() ? entry : Nodes.ofEntry(entry).toEntry());
  }

  /** `entry` may be null. */
  final byte[] appended(byte[] entry, Lineage more, Cap cap) {
    if (entry == null) {
      cursor.openNew(FIRST_CAPACITY);
    } else {
      cursor.open(entry);
    }
    more.appendTo(cursor);
    cap.apply(cursor);
    return cursor.toEntry();
  }
}
