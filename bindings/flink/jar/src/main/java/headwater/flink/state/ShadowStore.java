package headwater.flink.state;

import headwater.flink.ancestry.HeldInputs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/** Makes and knows the shadows of one subtask. */
public final class ShadowStore {
  // A shadow must outlive its state, whose clock is read a moment apart.
  private static final Duration TTL_MARGIN = Duration.ofSeconds(10);

  /** Null for an operator that is not keyed. */
  final KeyedStateBackend<Object> backend;

  final boolean isOnHeap;
  final boolean wasRestored;
  private final OperatorStateBackend operatorBackend;
  private final Attachment attachment;
  private final List<Shadow> shadows = new ArrayList<>();

  @SuppressWarnings("unchecked")
  public ShadowStore(StreamOperatorStateContext context, Attachment attachment) {
    this.backend = (KeyedStateBackend<Object>) context.keyedStateBackend();
    this.isOnHeap = backend instanceof HeapKeyedStateBackend;
    this.wasRestored = context.isRestored();
    this.operatorBackend = context.operatorStateBackend();
    this.attachment = attachment;
  }

  /** Whether the job's state may have entries that have no shadow. */
  public boolean wasAttachedLate() {
    return attachment.wasLate();
  }

  @SuppressWarnings("unchecked")
  Shadow shadowOf(
      StateDescriptor<?, ?> original, TypeSerializer<?> namespaces, boolean isMostlyAppendedTo)
      throws Exception {
    if (!(original instanceof MapStateDescriptor)) {
      return keyed(original.getName(), namespaces, original.getTtlConfig(), isMostlyAppendedTo);
    }
    MapStateDescriptor<Object, byte[]> descriptor =
        mapDescriptor((MapStateDescriptor<?, ?>) original);
    State state = register(descriptor, namespaces, original.getTtlConfig());
    return add(
        new MapShadow(
            this,
            descriptor.getName(),
            (InternalMapState<Object, Object, Object, byte[]>) state,
            descriptor.getKeySerializer()));
  }

  Shadow keyed(String name, TypeSerializer<?> namespaces) throws Exception {
    return keyed(name, namespaces, StateTtlConfig.DISABLED, false);
  }

  @SuppressWarnings("unchecked")
  private Shadow keyed(
      String name, TypeSerializer<?> namespaces, StateTtlConfig ttl, boolean isMostlyAppendedTo)
      throws Exception {
    ValueStateDescriptor<byte[]> descriptor =
        new ValueStateDescriptor<>(
            attachment.stateName(name), BytePrimitiveArraySerializer.INSTANCE);
    InternalValueState<Object, Object, byte[]> state =
        (InternalValueState<Object, Object, byte[]>) register(descriptor, namespaces, ttl);
    if (isMostlyAppendedTo && !ttl.isEnabled()) {
      return add(new LoggedShadow(this, descriptor.getName(), state));
    }
    return add(
        isOnHeap || ttl.isEnabled()
            ? new KeyedShadow(this, descriptor.getName(), state)
            : new DeferredShadow(this, descriptor.getName(), state));
  }

  Shadow broadcast(MapStateDescriptor<?, ?> original) throws Exception {
    return add(new BroadcastShadow(operatorBackend.getBroadcastState(mapDescriptor(original))));
  }

  @SuppressWarnings("unchecked")
  private MapStateDescriptor<Object, byte[]> mapDescriptor(MapStateDescriptor<?, ?> original) {
    return new MapStateDescriptor<>(
        attachment.stateName(original.getName()),
        (TypeSerializer<Object>) original.getKeySerializer(),
        BytePrimitiveArraySerializer.INSTANCE);
  }

  // Reading must not renew a shadow, or each sweep would.
  private <S extends State> S register(
      StateDescriptor<S, ?> descriptor, TypeSerializer<?> namespaces, StateTtlConfig ttl)
      throws Exception {
    if (ttl.isEnabled()) {
      Duration longest = Duration.ofDays(365_000);
      Duration time = ttl.getTimeToLive().compareTo(longest) < 0 ? ttl.getTimeToLive() : longest;
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(time.plus(TTL_MARGIN)).build());
    }
    return backend.getOrCreateKeyedState(namespaces.duplicate(), descriptor);
  }

  private Shadow add(Shadow shadow) {
    shadows.add(shadow);
    return shadow;
  }

  public void flush() throws Exception {
    keepingKey(
        () -> {
          for (Shadow shadow : shadows) {
            shadow.flush();
          }
        });
  }

  public void sweep(HeldInputs held) throws Exception {
    flush();
    keepingKey(
        () -> {
          for (Shadow shadow : shadows) {
            shadow.sweep(held);
          }
        });
  }

  Object copyOfKey() {
    return backend.getKeySerializer().copy(backend.getCurrentKey());
  }

  void keepingKey(RunnableWithException work) throws Exception {
    Object key = backend == null ? null : backend.getCurrentKey();
    work.run();
    if (key != null) {
      backend.setCurrentKey(key);
    }
  }

  /** Makes each key and namespace of a state the current ones in turn, and passes the namespace. */
  void forEachEntry(
      String name,
      InternalKvState<Object, Object, ?> state,
      ThrowingConsumer<Object, Exception> visit)
      throws Exception {
    try (Stream<Tuple2<Object, Object>> all = backend.getKeysAndNamespaces(name)) {
      // Reading a heap table may move its entries, so they are listed first.
      Iterable<Tuple2<Object, Object>> entries =
          isOnHeap ? all.collect(Collectors.toList()) : all::iterator;
      Tuple2<Object, Object> last = null;
      for (Tuple2<Object, Object> entry : entries) {
        // RocksDB lists a map once for each of its keys.
        if (!entry.equals(last)) {
          backend.setCurrentKey(entry.f0);
          state.setCurrentNamespace(entry.f1);
          visit.accept(entry.f1);
        }
        last = entry;
      }
    }
  }
}
