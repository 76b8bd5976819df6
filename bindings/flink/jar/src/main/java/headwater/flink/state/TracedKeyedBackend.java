package headwater.flink.state;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateFunction;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.internal.InternalKvState;

/**
 * A keyed backend whose states are traced. It is a subclass rather than a proxy because Flink saves
 * heap timers under RocksDB only for an instance of this class.
 */
final class TracedKeyedBackend<K> extends AbstractKeyedStateBackend<K> {
  private final AbstractKeyedStateBackend<K> original;
  private final TracedStates states;

  TracedKeyedBackend(AbstractKeyedStateBackend<K> original, TracedStates states) {
    super(original);
    this.original = original;
    this.states = states;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <N, S extends State, V> S getOrCreateKeyedState(
      TypeSerializer<N> namespaces, StateDescriptor<S, V> descriptor) throws Exception {
    return (S)
        states.keyed(
            original.getOrCreateKeyedState(namespaces, descriptor), descriptor, namespaces);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <N, S extends State> S getPartitionedState(
      N namespace, TypeSerializer<N> namespaces, StateDescriptor<S, ?> descriptor)
      throws Exception {
    S state = getOrCreateKeyedState(namespaces, descriptor);
    ((InternalKvState<K, N, ?>) state).setCurrentNamespace(namespace);
    return state;
  }

  @Override
  public <N, S extends State, T> void applyToAllKeys(
      N namespace,
      TypeSerializer<N> namespaces,
      StateDescriptor<S, T> descriptor,
      KeyedStateFunction<K, S> function)
      throws Exception {
    original.applyToAllKeys(
        namespace,
        namespaces,
        descriptor,
        (key, state) -> {
          states.observer.keyChanged();
          function.process(key, getPartitionedState(namespace, namespaces, descriptor));
        });
  }

  @Override
  public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
      long checkpoint, long time, CheckpointStreamFactory storage, CheckpointOptions options)
      throws Exception {
    states.shadows.flush();
    return original.snapshot(checkpoint, time, storage, options);
  }

  @Override
  public SavepointResources<K> savepoint() throws Exception {
    states.shadows.flush();
    return original.savepoint();
  }

  // The rest is passed on as it is.

  @Override
  public void setCurrentKey(K key) {
    original.setCurrentKey(key);
  }

  @Override
  public void setCurrentKeyAndKeyGroup(K key, int group) {
    original.setCurrentKeyAndKeyGroup(key, group);
  }

  @Override
  public <N> Stream<K> getKeys(String state, N namespace) {
    return original.getKeys(state, namespace);
  }

  @Override
  public <N> Stream<K> getKeys(List<String> names, N namespace) {
    return original.getKeys(names, namespace);
  }

  @Override
  public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String state) {
    return original.getKeysAndNamespaces(state);
  }

  @Override
  public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
      TypeSerializer<N> namespaces,
      StateDescriptor<S, V> descriptor,
      StateSnapshotTransformer.StateSnapshotTransformFactory<E> transforms)
      throws Exception {
    return original.createOrUpdateInternalState(namespaces, descriptor, transforms);
  }

  @Override
  public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
      KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> serializer) {
    return original.create(name, serializer);
  }

  @Override
  public boolean requiresLegacySynchronousTimerSnapshots(SnapshotType type) {
    return original.requiresLegacySynchronousTimerSnapshots(type);
  }

  @Override
  public boolean isSafeToReuseKVState() {
    return original.isSafeToReuseKVState();
  }

  @Override
  public String getBackendTypeIdentifier() {
    return original.getBackendTypeIdentifier();
  }

  @Override
  public KeyedStateBackend<K> getDelegatedKeyedStateBackend(boolean recursive) {
    return original.getDelegatedKeyedStateBackend(recursive);
  }

  @Override
  public int numKeyValueStateEntries() {
    return original.numKeyValueStateEntries();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    original.notifyCheckpointComplete(checkpoint);
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    original.notifyCheckpointAborted(checkpoint);
  }

  @Override
  public void close() throws IOException {
    original.close();
  }

  @Override
  public void dispose() {
    original.dispose();
  }
}
