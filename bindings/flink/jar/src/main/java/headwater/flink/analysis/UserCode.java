package headwater.flink.analysis;

import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.StreamOperator;

/** Tells a job's own code from Flink's and the JDK's, and finds it inside operators. */
public final class UserCode {
  private static final Pattern LIBRARY =
      Pattern.compile(
          "(java|javax|jdk|sun|com\\.sun|scala|kotlin|org\\.slf4j)\\..*"
              + "|headwater\\.flink\\.(ancestry|operator|state|tracer|util)\\..*"
              + "|org\\.apache\\.flink\\.(api|asyncprocessing|cep|configuration|connector|contrib|core|formats|metrics"
              + "|runtime|shaded|state|streaming\\.(api|runtime|util)|table\\.(?!examples)\\w+|types|util)\\..*");
  private static final int DEEPEST = 6;

  private UserCode() {}

  public static boolean isLibrary(String className) {
    return LIBRARY.matcher(className).matches();
  }

  /**
   * The job's own functions that an operator or a factory calls, and the operator if it is the
   * job's.
   */
  public static List<Object> functionsIn(Object operator) {
    List<Object> found = new ArrayList<>();
    search(operator, 0, Collections.newSetFromMap(new IdentityHashMap<>()), found);
    return found;
  }

  private static void search(Object owner, int depth, Set<Object> seen, List<Object> found) {
    if (depth > DEEPEST || !seen.add(owner)) {
      return;
    }
    boolean isRunnable =
        owner instanceof org.apache.flink.api.common.functions.Function
            || owner instanceof StreamOperator;
    if (isRunnable && !isLibrary(owner.getClass().getName())) {
      found.add(owner);
    }
    for (Field field : fieldsOf(owner)) {
      Object value = Internals.get(owner, field);
      boolean holdsFunctions =
          value instanceof org.apache.flink.api.common.functions.Function
                  && !(value instanceof KeySelector)
              || value instanceof StateDescriptor;
      if (holdsFunctions) {
        search(value, depth + 1, seen, found);
      }
    }
  }

  /** Those that can be read. A class may declare fields of types that only a cluster has. */
  public static List<Field> fieldsOf(Object owner) {
    try {
      return Internals.fieldsOf(owner.getClass()).stream()
          .filter(Field::trySetAccessible)
          .collect(Collectors.toList());
    } catch (NoClassDefFoundError e) {
      return List.of();
    }
  }
}
