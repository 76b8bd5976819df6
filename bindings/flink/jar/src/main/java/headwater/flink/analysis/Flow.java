package headwater.flink.analysis;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.tree.analysis.Value;

/**
 * What a value in a function's code may have been made from. It is not changed once it is shared.
 */
final class Flow implements Value {
  int size = 1;

  // What it may depend on.
  boolean hasInput;
  Set<String> states = Set.of();
  Set<FieldRead> fields = Set.of();

  /** It has all of a value from state, on every path where there was one. */
  boolean isCertain;

  /** State went through more than being moved about. */
  boolean isComputed;

  /** Of a change to an object: it takes out some of what came from state. */
  boolean dropsState;

  // What it may be.
  boolean isThis;

  /** The instructions and parameters that may have made the object, or one that it is part of. */
  Set<Object> origins = Set.of();

  /** The function's field through which the object is reached. */
  String field;

  /** The field with the state in which the object is stored. */
  String storedIn;

  Object literal;
  boolean isZero;

  /** For a boolean: the opcode that jumps if state had no value. 0 for any other. */
  int jumpsIfAbsent;

  /** It is the test that ends a loop over state. */
  boolean endsLoop;

  org.objectweb.asm.Handle lambda;
  List<Flow> captured = List.of();

  static Flow ofSize(int size) {
    Flow flow = new Flow();
    flow.size = size;
    return flow;
  }

  /** A new value that depends on all of these. */
  static Flow from(int size, List<? extends Flow> parts) {
    Flow flow = ofSize(size);
    parts.forEach(flow::dependOn);
    return flow;
  }

  void dependOn(Flow other) {
    hasInput |= other.hasInput;
    states = union(states, other.states);
    fields = union(fields, other.fields);
    isCertain |= other.isCertain;
    isComputed |= other.isComputed;
  }

  boolean hasData() {
    return hasInput || !states.isEmpty();
  }

  Flow computed() {
    isComputed = !states.isEmpty();
    return this;
  }

  /** Makes this the same object as another, or a part of it. */
  Flow within(Flow other) {
    origins = union(origins, other.origins);
    field = field != null ? field : other.field;
    storedIn = storedIn != null ? storedIn : other.storedIn;
    return this;
  }

  Flow copy() {
    Flow copy = from(size, List.of(this)).within(this);
    copy.isThis = isThis;
    copy.literal = literal;
    copy.isZero = isZero;
    copy.jumpsIfAbsent = jumpsIfAbsent;
    copy.endsLoop = endsLoop;
    copy.lambda = lambda;
    copy.captured = captured;
    return copy;
  }

  /** Where two paths meet. */
  Flow or(Flow other) {
    Flow both = copy();
    both.dependOn(other);
    both.within(other);
    both.size = Math.min(size, other.size);
    both.isCertain = isCertain && other.isCertain;
    both.isThis |= other.isThis;
    both.literal = Objects.equals(literal, other.literal) ? literal : null;
    both.isZero &= other.isZero;
    both.jumpsIfAbsent = jumpsIfAbsent == other.jumpsIfAbsent ? jumpsIfAbsent : 0;
    if (Objects.equals(lambda, other.lambda) && !captured.isEmpty()) {
      both.captured =
          IntStream.range(0, captured.size())
              .mapToObj(i -> captured.get(i).or(other.captured.get(i)))
              .collect(Collectors.toList());
    }
    return both.equals(this) ? this : both;
  }

  static <T> Set<T> union(Set<T> one, Set<T> other) {
    if (one.containsAll(other)) {
      return one;
    }
    Set<T> all = new HashSet<>(one);
    all.addAll(other);
    return all;
  }

  @Override
  public int getSize() {
    return size;
  }

  private List<Object> parts() {
    return Arrays.asList(
        size,
        hasInput,
        states,
        fields,
        isCertain,
        isComputed,
        isThis,
        origins,
        field,
        storedIn,
        literal,
        isZero,
        jumpsIfAbsent,
        endsLoop,
        lambda,
        captured);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Flow && parts().equals(((Flow) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }
}
