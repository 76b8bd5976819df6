package headwater.flink.cells;

import headwater.flink.util.Internals;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/** Text for a value that has no type in a feed. */
final class ObjectText {
  private static final int DEEPEST = 5;

  private static final ClassValue<Boolean> HAS_OWN_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            return type.getMethod("toString").getDeclaringClass() != Object.class;
          } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
          }
        }
      };

  private ObjectText() {}

  static String of(Object value) {
    return of(value, 0);
  }

  // Object's own toString gives an address, which says nothing and differs between copies.
  private static String of(Object value, int depth) {
    if (value == null || depth > DEEPEST) {
      return value == null ? "null" : "…";
    }
    if (value instanceof BigDecimal) {
      return ((BigDecimal) value).toPlainString();
    }
    StringJoiner text = new StringJoiner(", ", "[", "]");
    if (value instanceof Collection) {
      for (Object item : (Collection<?>) value) {
        text.add(of(item, depth + 1));
      }
    } else if (value.getClass().isArray()) {
      for (int i = 0; i < Array.getLength(value); i++) {
        text.add(of(Array.get(value, i), depth + 1));
      }
    } else if (value instanceof Map) {
      text = new StringJoiner(", ", "{", "}");
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        text.add(of(entry.getKey(), depth + 1) + "=" + of(entry.getValue(), depth + 1));
      }
    } else if (HAS_OWN_TEXT.get(value.getClass())) {
      return value.toString();
    } else {
      text = new StringJoiner(", ", value.getClass().getSimpleName() + "{", "}");
      for (Field field : Internals.fieldsOf(value.getClass())) {
        if (!Modifier.isTransient(field.getModifiers()) && field.trySetAccessible()) {
          text.add(field.getName() + "=" + of(Internals.get(value, field), depth + 1));
        }
      }
    }
    return text.toString();
  }
}
