package headwater.flink.state;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalKvState;

/** The part of keyed state's interface that has nothing to do with ancestry. */
abstract class TracedKvState<V> extends TracedState implements InternalKvState<Object, Object, V> {
  private final InternalKvState<Object, Object, V> original;

  @SuppressWarnings("unchecked")
  TracedKvState(Parts parts) {
    super(parts);
    original = (InternalKvState<Object, Object, V>) parts.original;
  }

  @Override
  public TypeSerializer<Object> getKeySerializer() {
    return original.getKeySerializer();
  }

  @Override
  public TypeSerializer<Object> getNamespaceSerializer() {
    return original.getNamespaceSerializer();
  }

  @Override
  public TypeSerializer<V> getValueSerializer() {
    return original.getValueSerializer();
  }

  @Override
  public byte[] getSerializedValue(
      byte[] entry,
      TypeSerializer<Object> keys,
      TypeSerializer<Object> namespaces,
      TypeSerializer<V> values)
      throws Exception {
    return original.getSerializedValue(entry, keys, namespaces, values);
  }

  @Override
  public InternalKvState.StateIncrementalVisitor<Object, Object, V> getStateIncrementalVisitor(
      int count) {
    return original.getStateIncrementalVisitor(count);
  }
}
