package headwater.flink.analysis;

import java.util.Objects;
import java.util.Set;

/** That a value comes from one of a function's plain fields, as an earlier call left it. */
final class FieldRead {
  /**
   * As a part: the field's own value, rather than something inside the object that it refers to.
   */
  static final String ITSELF = "";

  /** As a part: the elements of a collection or an array. */
  static final String ELEMENTS = "[]";

  final String field;

  /** A field of the object that it refers to; or null for all parts but those in `fresh`. */
  final String part;

  /** The parts that the call in hand had written by then. */
  final Set<String> fresh;

  FieldRead(String field, String part, Set<String> fresh) {
    this.field = field;
    this.part = part;
    this.fresh = fresh;
  }

  boolean sees(String storedPart) {
    return part != null
        ? part.equals(storedPart)
        : !storedPart.equals(ITSELF) && !fresh.contains(storedPart);
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof FieldRead)) {
      return false;
    }
    FieldRead that = (FieldRead) other;
    return field.equals(that.field) && Objects.equals(part, that.part) && fresh.equals(that.fresh);
  }

  @Override
  public int hashCode() {
    return Objects.hash(field, part, fresh);
  }
}
