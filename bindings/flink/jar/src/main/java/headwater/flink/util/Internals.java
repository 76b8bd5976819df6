package headwater.flink.util;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reaches the private parts of Flink that have no other way in. */
public final class Internals {
  private Internals() {}

  public static Optional<Field> findField(Class<?> type, String name) {
    return fieldsOf(type).stream()
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .filter(Field::trySetAccessible);
  }

  public static Field field(Class<?> type, String name) {
    return findField(type, name)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Headwater does not know this version of " + type + ": it lacks " + name));
  }

  /** The instance fields of a class and its superclasses, those of the superclasses first. */
  public static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields =
        type.getSuperclass() == null ? new ArrayList<>() : fieldsOf(type.getSuperclass());
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        fields.add(field);
      }
    }
    return fields;
  }

  public static <T> T get(Object owner, String name) {
    return get(owner, field(owner.getClass(), name));
  }

  @SuppressWarnings("unchecked")
  public static <T> T get(Object owner, Field field) {
    try {
      return (T) field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Nothing if the owner has no such field, or it is null. */
  public static Optional<Object> find(Object owner, String name) {
    return findField(owner.getClass(), name).map(field -> get(owner, field));
  }

  public static void set(Object owner, String name, Object value) {
    set(owner, field(owner.getClass(), name), value);
  }

  public static void set(Object owner, Field field, Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whether a class or interface of that simple name is among the type's ancestors. */
  public static boolean isA(Class<?> type, String simpleName) {
    return type != null
        && (type.getName().endsWith("." + simpleName)
            || isA(type.getSuperclass(), simpleName)
            || Arrays.stream(type.getInterfaces()).anyMatch(each -> isA(each, simpleName)));
  }
}
