package headwater.flink.state;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.internal.InternalValueState;

/**
 * A shadow for a backend on disk, where a write for each record would cost as much as the job's
 * own. Changes wait on the heap until a checkpoint, or until there are too many.
 */
final class DeferredShadow extends KeyedShadow {
  private static final long MOST_WAITING_BYTES = 16 << 20;
  private static final int BYTES_PER_CHANGE = 150;

  private static final class Change {
    byte[] entry;

    /** If not, `entry` is to be appended to what is stored. */
    boolean replaces;

    Cap cap;
  }

  private final TypeSerializer<Object> namespaceSerializer;
  private final Map<Tuple2<Object, Object>, Change> changes = new HashMap<>();
  private final Tuple2<Object, Object> current = new Tuple2<>();
  private long waitingBytes;

  DeferredShadow(ShadowStore store, String name, InternalValueState<Object, Object, byte[]> state) {
    super(store, name, state);
    namespaceSerializer = state.getNamespaceSerializer().duplicate();
  }

  @Override
  void setNamespace(Object namespace) {
    current.f1 = namespace;
    super.setNamespace(namespace);
  }

  @Override
  public Nodes get(Object mapKey) throws Exception {
    Change change = changes.get(currentEntry());
    if (change == null) {
      return super.get(null);
    }
    mergeStored(change);
    return Nodes.ofEntry(change.entry);
  }

  @Override
  public void append(Object mapKey, Lineage more, Cap cap) throws Exception {
    update(change(), more, cap);
  }

  @Override
  public void set(Object mapKey, Lineage all, Cap cap) throws Exception {
    Change change = change();
    waitingBytes -= change.entry == null ? 0 : change.entry.length;
    change.entry = null;
    change.replaces = true;
    update(change, all, cap);
  }

  @Override
  public void clear() {
    Change change = changes.remove(currentEntry());
    if (change != null) {
      waitingBytes -= BYTES_PER_CHANGE + change.entry.length;
    }
    super.clear();
  }

  @Override
  void flush() throws Exception {
    for (Map.Entry<Tuple2<Object, Object>, Change> entry : changes.entrySet()) {
      store.backend.setCurrentKey(entry.getKey().f0);
      super.setNamespace(entry.getKey().f1);
      mergeStored(entry.getValue());
      save(null, entry.getValue().entry);
    }
    changes.clear();
    waitingBytes = 0;
    if (current.f1 != null) {
      super.setNamespace(current.f1);
    }
  }

  private Tuple2<Object, Object> currentEntry() {
    current.f0 = store.backend.getCurrentKey();
    return current;
  }

  private Change change() {
    Change change = changes.get(currentEntry());
    if (change == null) {
      change = new Change();
      // On disk, Flink lets operators reuse the objects of keys.
      changes.put(Tuple2.of(store.copyOfKey(), namespaceSerializer.copy(current.f1)), change);
      waitingBytes += BYTES_PER_CHANGE;
    }
    return change;
  }

  private void update(Change change, Lineage more, Cap cap) throws Exception {
    replaceEntry(change, appended(change.entry, more, cap));
    change.cap = cap;
    if (waitingBytes > MOST_WAITING_BYTES) {
      store.keepingKey(this::flush);
    }
  }

  private void mergeStored(Change change) throws Exception {
    byte[] stored = change.replaces ? null : load(null);
    if (stored != null) {
      replaceEntry(change, appended(stored, Nodes.ofEntry(change.entry), change.cap));
    }
    change.replaces = true;
  }

  private void replaceEntry(Change change, byte[] entry) {
    waitingBytes += entry.length - (change.entry == null ? 0 : change.entry.length);
    change.entry = entry;
  }
}
