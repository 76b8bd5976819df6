package headwater.flink.state;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Nodes;
import org.apache.flink.runtime.state.internal.InternalValueState;

/** The shadow of a value, list, reducing or aggregating state. */
class KeyedShadow extends Shadow {
  final ShadowStore store;
  private final String name;
  private final InternalValueState<Object, Object, byte[]> state;

  KeyedShadow(ShadowStore store, String name, InternalValueState<Object, Object, byte[]> state) {
    this.store = store;
    this.name = name;
    this.state = state;
  }

  @Override
  byte[] load(Object mapKey) throws Exception {
    return state.value();
  }

  @Override
  void store(Object mapKey, byte[] entry) throws Exception {
    state.update(entry);
  }

  @Override
  boolean isOnHeap() {
    return store.isOnHeap;
  }

  @Override
  void setNamespace(Object namespace) {
    state.setCurrentNamespace(namespace);
  }

  @Override
  public void remove(Object mapKey) {
    clear();
  }

  @Override
  public void clear() {
    state.clear();
  }

  @Override
  void sweep(HeldInputs held) throws Exception {
    store.forEachEntry(
        name,
        state,
        () -> {
          byte[] entry = state.value();
          if (entry != null) {
            held.add(Nodes.ofEntry(entry));
          }
        });
  }
}
