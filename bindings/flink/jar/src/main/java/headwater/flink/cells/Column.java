package headwater.flink.cells;

import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.function.Function;

/** One column of a stream, and how a record's cell is found. */
public final class Column {
  public final String name;
  public final CellType type;

  /** Null unless it is a field of a POJO. */
  final Field field;

  private final Function<Object, Object> getter;

  Column(String name, CellType type, Function<Object, Object> getter) {
    this(name, type, null, getter);
  }

  /** The field must be accessible. */
  Column(Field field) {
    this(
        field.getName(),
        CellType.of(field.getType()),
        field,
        record -> Internals.get(record, field));
  }

  private Column(String name, CellType type, Field field, Function<Object, Object> getter) {
    this.name = name;
    this.type = type;
    this.field = field;
    this.getter = getter;
  }

  /** Returns false, having written nothing, for NULL. */
  boolean write(Object record, NodeBuffer out) {
    Object value = getter.apply(record);
    if (value != null) {
      type.write(value, out);
    }
    return value != null;
  }
}
