package headwater.flink.cells;

import static java.lang.invoke.MethodType.methodType;

import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.util.ConstantHandle;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Adjacent columns that are primitive fields, and so never NULL. One method handle writes them all,
 * which the JVM compiles to plain loads, with no reflection or boxing.
 */
final class PrimitiveFields {
  final int count;
  private final BiConsumer<NodeBuffer, Object> writer;

  private PrimitiveFields(List<Column> columns) {
    count = columns.size();
    writer = ConstantHandle.asConsumer(writerOf(columns));
  }

  /** Each run of such columns, at the index of its first. The other elements are null. */
  static PrimitiveFields[] runsOf(List<Column> columns) {
    PrimitiveFields[] runs = new PrimitiveFields[columns.size()];
    int first = 0;
    for (int end = 0; end <= columns.size(); end++) {
      if (end == columns.size() || !isPrimitive(columns.get(end))) {
        if (first < end) {
          runs[first] = new PrimitiveFields(columns.subList(first, end));
        }
        first = end + 1;
      }
    }
    return runs;
  }

  // A char is text.
  private static boolean isPrimitive(Column column) {
    return column.field != null
        && column.field.getType().isPrimitive()
        && column.type != CellType.TEXT;
  }

  /** Returns false, having written nothing, for a record of another class. */
  boolean write(Object record, NodeBuffer out) {
    int start = out.position();
    try {
      writer.accept(out, record);
      return true;
    } catch (ClassCastException e) {
      out.rewind(start);
      return false;
    }
  }

  // By halves, so that a wide record does not make a deep stack.
  private static MethodHandle writerOf(List<Column> columns) {
    int half = columns.size() / 2;
    return half == 0
        ? writerOf(columns.get(0).field, columns.get(0).type)
        : MethodHandles.foldArguments(
            writerOf(columns.subList(half, columns.size())), writerOf(columns.subList(0, half)));
  }

  private static MethodHandle writerOf(Field field, CellType type) {
    switch (type) {
      case BOOLEAN:
        return writerOf(field, "putBoolean", boolean.class);
      case DOUBLE:
        return writerOf(field, "putDouble", double.class);
      default:
        return writerOf(field, "putSigned", long.class);
    }
  }

  /** Passes the field, widened to `wide`, to the method of NodeBuffer that is named `put`. */
  private static MethodHandle writerOf(Field field, String put, Class<?> wide) {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      return MethodHandles.filterArguments(
          lookup.findVirtual(NodeBuffer.class, put, methodType(void.class, wide)),
          1,
          lookup.unreflectGetter(field).asType(methodType(wide, Object.class)));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
