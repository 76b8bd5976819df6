package headwater.flink.state;

import headwater.flink.ancestry.Caveat;
import headwater.flink.plan.Subtask;
import headwater.flink.util.Interceptor;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;

/** Gives an operator traced states in place of Flink's own. */
public final class TracedStates {
  final ShadowStore shadows;
  final StateObserver observer;
  private final Subtask subtask;
  private final Map<State, State> byOriginal = new IdentityHashMap<>();

  public TracedStates(ShadowStore shadows, StateObserver observer, Subtask subtask) {
    this.shadows = shadows;
    this.observer = observer;
    this.subtask = subtask;
  }

  public CheckpointableKeyedStateBackend<?> keyedBackend(
      CheckpointableKeyedStateBackend<?> original) {
    if (original instanceof AbstractKeyedStateBackend) {
      return new TracedKeyedBackend<>((AbstractKeyedStateBackend<?>) original, this);
    }
    subtask.plan.caveat = Caveat.UNTRACED_STATE;
    return original;
  }

  public OperatorStateBackend operatorBackend(OperatorStateBackend original) {
    return Interceptor.around(
        original,
        (method, arguments, call) -> {
          Object result = call.proceed();
          if (result instanceof BroadcastState && arguments[0] instanceof MapStateDescriptor) {
            return broadcast((State) result, (MapStateDescriptor<?, ?>) arguments[0]);
          }
          return method.endsWith("State") && result != null ? untraced(result) : result;
        });
  }

  // Rescaling deals an operator's list out in a way that no shadow could follow.
  private Object untraced(Object state) {
    return Interceptor.around(
        state,
        (method, arguments, call) -> {
          if (!List.of("add", "addAll", "update", "clear").contains(method)) {
            observer.readUntraced();
          }
          return call.proceed();
        });
  }

  private State broadcast(State original, MapStateDescriptor<?, ?> descriptor) throws Exception {
    if (!byOriginal.containsKey(original)) {
      Shadow shadow = shadows.broadcast(descriptor);
      byOriginal.put(original, new TracedBroadcastState(parts(original, descriptor, shadow)));
    }
    return byOriginal.get(original);
  }

  State keyed(State original, StateDescriptor<?, ?> descriptor, TypeSerializer<?> namespaces)
      throws Exception {
    State traced = byOriginal.get(original);
    if (traced == null) {
      traced = original;
      if (observer.traces(descriptor)) {
        Shadow shadow =
            shadows.shadowOf(descriptor, namespaces, observer.mostlyAppendsTo(descriptor));
        traced = trace(parts(original, descriptor, shadow));
      }
      byOriginal.put(original, traced);
    }
    return traced;
  }

  private static State trace(TracedState.Parts parts) {
    switch (parts.descriptor.getType()) {
      case VALUE:
        return new TracedValueState(parts);
      case LIST:
        return new TracedListState(parts);
      case MAP:
        return new TracedMapState(parts);
      case REDUCING:
        return new TracedMergingState.Reducing(parts);
      case AGGREGATING:
        return new TracedMergingState.Aggregating(parts);
      default:
        throw new IllegalArgumentException("Flink has no state like " + parts.descriptor);
    }
  }

  private TracedState.Parts parts(State original, StateDescriptor<?, ?> descriptor, Shadow shadow) {
    TracedState.Parts parts = new TracedState.Parts();
    parts.descriptor = descriptor;
    parts.original = original;
    parts.shadow = shadow;
    parts.observer = observer;
    parts.subtask = subtask;
    parts.wasAttachedLate = shadows.wasAttachedLate();
    return parts;
  }
}
