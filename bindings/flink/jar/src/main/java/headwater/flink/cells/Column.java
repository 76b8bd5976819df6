package headwater.flink.cells;

import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.function.Function;

/** One column of a stream, and how a record's cell is found. */
public class Column {
  public final String name;
  public final CellType type;
  private final Function<Object, Object> getter;

  Column(String name, CellType type, Function<Object, Object> getter) {
    this.name = name;
    this.type = type;
    this.getter = getter;
  }

  /** Returns false, having written nothing, for NULL. */
  boolean write(Object record, NodeBuffer out) throws IllegalAccessException {
    Object value = getter.apply(record);
    if (value != null) {
      type.write(value, out);
    }
    return value != null;
  }

  static Column ofField(Field field) {
    CellType type = CellType.of(field.getType());
    if (!field.getType().isPrimitive() || type != CellType.BIGINT) {
      return new Column(field.getName(), type, record -> Internals.get(record, field));
    }
    // The commonest kind of field is read without boxing it.
    return new Column(field.getName(), type, null) {
      @Override
      boolean write(Object record, NodeBuffer out) throws IllegalAccessException {
        out.putSigned(field.getLong(record));
        return true;
      }
    };
  }
}
