package headwater.flink.state;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Nodes;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;

/** The shadow of a broadcast state. */
final class BroadcastShadow extends Shadow {
  private final BroadcastState<Object, byte[]> state;

  BroadcastShadow(BroadcastState<Object, byte[]> state) {
    this.state = state;
  }

  @Override
  byte[] load(Object mapKey) throws Exception {
    return state.get(mapKey);
  }

  @Override
  void store(Object mapKey, byte[] entry) throws Exception {
    state.put(mapKey, entry);
  }

  @Override
  boolean isOnHeap() {
    return true;
  }

  @Override
  void setNamespace(Object namespace) {}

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
    for (Map.Entry<Object, byte[]> entry : state.immutableEntries()) {
      held.add(Nodes.ofEntry(entry.getValue()));
    }
  }
}
