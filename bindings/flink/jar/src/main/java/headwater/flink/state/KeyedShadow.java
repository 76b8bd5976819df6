package headwater.flink.state;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Nodes;
import org.apache.flink.runtime.state.internal.InternalValueState;

/** The shadow of a value, list, reducing or aggregating state. */
class KeyedShadow extends Shadow {
  final ShadowStore store;
  private final String name;
  private final InternalValueState<Object, Object, byte[]> state;
  // On the heap it is never reset, and so lets everything through.
  private final EntryFilter stored = new EntryFilter();
  private Object stateNamespace;

  KeyedShadow(ShadowStore store, String name, InternalValueState<Object, Object, byte[]> state) {
    this.store = store;
    this.name = name;
    this.state = state;
    if (!store.isOnHeap && !store.wasRestored) {
      stored.reset();
    }
  }

  /** False only if Flink's state lacks its current entry. */
  final boolean mayBeStored() {
    return stored.mayContain(store.backend.getCurrentKey(), stateNamespace);
  }

  @Override
  byte[] load(Object mapKey) throws Exception {
    return mayBeStored() ? state.value() : null;
  }

  @Override
  void store(Object mapKey, byte[] entry) throws Exception {
    stored.add(store.backend.getCurrentKey(), stateNamespace);
    state.update(entry);
  }

  @Override
  boolean isOnHeap() {
    return store.isOnHeap;
  }

  @Override
  void setNamespace(Object namespace) {
    stateNamespace = namespace;
    state.setCurrentNamespace(namespace);
  }

  @Override
  public void remove(Object mapKey) {
    clear();
  }

  @Override
  public void clear() {
    if (mayBeStored()) {
      state.clear();
    }
  }

  @Override
  void sweep(HeldInputs held) throws Exception {
    if (!store.isOnHeap) {
      stored.reset();
    }
    store.forEachEntry(
        name,
        state,
        namespace -> {
          stored.add(store.backend.getCurrentKey(), namespace);
          byte[] entry = state.value();
          if (entry != null) {
            held.add(Nodes.ofEntry(entry));
          }
        });
    if (stateNamespace != null) {
      state.setCurrentNamespace(stateNamespace);
    }
  }
}
