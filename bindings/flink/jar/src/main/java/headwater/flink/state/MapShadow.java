package headwater.flink.state;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Nodes;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;

/** The shadow of a map state, with an entry for each of its keys. */
final class MapShadow extends Shadow {
  private final ShadowStore store;
  private final String name;
  private final InternalMapState<Object, Object, Object, byte[]> state;
  private final TypeSerializer<Object> keySerializer;

  MapShadow(
      ShadowStore store,
      String name,
      InternalMapState<Object, Object, Object, byte[]> state,
      TypeSerializer<Object> keySerializer) {
    this.store = store;
    this.name = name;
    this.state = state;
    this.keySerializer = keySerializer;
  }

  @Override
  byte[] load(Object mapKey) throws Exception {
    return state.get(mapKey);
  }

  @Override
  void store(Object mapKey, byte[] entry) throws Exception {
    state.put(mapKey == null ? null : keySerializer.copy(mapKey), entry);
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
  public void remove(Object mapKey) throws Exception {
    state.remove(mapKey);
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
        namespace -> {
          for (byte[] entry : state.values()) {
            held.add(Nodes.ofEntry(entry));
          }
        });
  }
}
