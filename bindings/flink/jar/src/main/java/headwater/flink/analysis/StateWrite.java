package headwater.flink.analysis;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;

/** A call in a function that writes to state, and where its value comes from. */
public final class StateWrite implements Serializable {
  /** In place of a field's name, for a state that is kept in none. */
  public static final String UNKNOWN_STATE = "?";

  private static final long serialVersionUID = 1;

  /** What the value is made from. */
  public enum Kind {
    /** What was read from state, and perhaps the record in hand. */
    DERIVED,
    /** The record in hand alone. */
    FROM_INPUT,
    /** Nothing, and it may mark progress, as the stage of a state machine does. */
    CONSTANT,
    /** Nothing, and it is zero or empty, as a reset is. */
    EMPTY
  }

  public String place;

  /** The function's field that has the state. */
  public String field;

  public Kind kind;
  public boolean usesInput;

  // If it is derived: from the states in which fields; whether on every path that has found a
  // value there; and whether by more than moving a list's elements.
  public final Set<String> states = new HashSet<>();
  public boolean isCertain;
  public boolean isComputed;

  boolean isList;

  /** The value, if it is a literal number or string. */
  Serializable literal;

  public static String place(String className, String method, int line) {
    return className + "." + method + ":" + Math.max(line, 0);
  }

  public static boolean isZero(Object value) {
    return value instanceof Number && ((Number) value).doubleValue() == 0
        || Boolean.FALSE.equals(value)
        || "".equals(value);
  }

  /** Whether this may be the call that wrote that value. */
  public boolean mayWrite(Object value) {
    if (literal instanceof Number && (value instanceof Number || value instanceof Boolean)) {
      double number =
          value instanceof Boolean
              ? Boolean.compare((Boolean) value, false)
              : ((Number) value).doubleValue();
      return ((Number) literal).doubleValue() == number;
    }
    return !(literal instanceof String) || literal.equals(value);
  }

  /**
   * Whether the entry may get more ancestry than its value has. A list's elements keep their own.
   */
  public boolean isInDoubt() {
    return kind == Kind.DERIVED && !isCertain && (isComputed || !isList);
  }

  public boolean hasSameEffect(StateWrite other) {
    return kind == other.kind
        && states.equals(other.states)
        && isCertain == other.isCertain
        && isComputed == other.isComputed;
  }

  /** For two calls that cannot be told apart. */
  public StateWrite either(StateWrite other) {
    if (hasSameEffect(other)) {
      return this;
    }
    StateWrite both = new StateWrite();
    both.place = place;
    both.field = field;
    both.kind = Kind.DERIVED;
    both.usesInput = true;
    both.isComputed = true;
    both.states.addAll(states);
    both.states.addAll(other.states);
    return both;
  }
}
