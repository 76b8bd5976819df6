package headwater.flink.tracer;

import headwater.flink.util.Interceptor;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.streaming.api.datastream.JoinedStreams;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A window join is a co-group whose function calls the user's for each pair. */
final class WindowJoins {
  private static final String WRAPPED = "wrappedFunction";

  // The class of the wrapper differs between the versions of Flink.
  private static final ClassValue<List<Field>> SIDES =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return List.of(Internals.field(type, "one"), Internals.field(type, "two"));
        }
      };

  private WindowJoins() {}

  /** Has `onPair` called before each pair is joined. Returns false if the window is no join. */
  static boolean intercept(Object windowFunction, BiConsumer<Object, Object> onPair) {
    Object function = windowFunction;
    while (function != null
        && !function.getClass().getName().startsWith(JoinedStreams.class.getName())) {
      function = Internals.find(function, WRAPPED).orElse(null);
    }
    if (function == null) {
      return false;
    }
    Object join = Internals.get(function, WRAPPED);
    Interceptor interceptor =
        (method, arguments, call) -> {
          if (method.equals("join")) {
            onPair.accept(arguments[0], arguments[1]);
          }
          return call.proceed();
        };
    Internals.set(function, WRAPPED, Interceptor.around(join, interceptor));
    return true;
  }

  /** The record of either side that an element of the window wraps. */
  static Object sideOf(Object element) {
    Object union =
        element instanceof StreamRecord ? ((StreamRecord<?>) element).getValue() : element;
    List<Field> sides = SIDES.get(union.getClass());
    Object one = Internals.get(union, sides.get(0));
    return one != null ? one : Internals.get(union, sides.get(1));
  }
}
