package headwater.flink.tracer;

import headwater.flink.ancestry.Nodes;
import headwater.flink.state.TracedState;
import java.util.List;
import java.util.Objects;

/** An entry of state that a function has read during the call in hand. */
final class StateRead {
  final TracedState state;
  final Object namespace;
  final Object mapKey;
  Nodes ancestry;
  Object value;

  /** For a list: its elements as they were, and the ancestry of each if that is known. */
  List<?> elements;

  List<Nodes> each;

  /** Only its key was seen. */
  boolean isOnlyScanned;

  /** The shadow still starts with `ancestry`, so that more can be appended to it. */
  boolean isCurrent = true;

  boolean isCleared;
  boolean hasGrown;

  StateRead(TracedState state, Object mapKey, Nodes ancestry) {
    this.state = state;
    this.namespace = state.namespace();
    this.mapKey = mapKey;
    this.ancestry = ancestry;
  }

  /** Whether it is of the entry that the state now has in hand under that key. */
  boolean isOf(TracedState other, Object otherKey) {
    return state == other
        && Objects.equals(mapKey, otherKey)
        && Objects.equals(namespace, other.namespace());
  }
}
