package headwater.flink.util;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.flink.util.ExceptionUtils;

/**
 * Stands in for an object whose interfaces differ between the versions of Flink, and changes one or
 * two of its methods.
 */
@FunctionalInterface
public interface Interceptor {
  /** Calls the real method, with the arguments as they are by then. */
  @FunctionalInterface
  interface Call {
    Object proceed() throws Exception;
  }

  Object intercept(String method, Object[] arguments, Call call) throws Exception;

  /** The proxy has every public interface of the target. It is serializable if both parts are. */
  @SuppressWarnings("unchecked")
  static <T> T around(T target, Interceptor interceptor) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      Handler.addPublic(type.getInterfaces(), interfaces);
    }
    return (T)
        Proxy.newProxyInstance(
            target.getClass().getClassLoader(),
            interfaces.toArray(new Class<?>[0]),
            new Handler(target, interceptor));
  }

  /** Passes each call on to the interceptor. */
  final class Handler implements InvocationHandler, Serializable {
    private static final long serialVersionUID = 1;

    private final Object target;
    private final Interceptor interceptor;

    private Handler(Object target, Interceptor interceptor) {
      this.target = target;
      this.interceptor = interceptor;
    }

    private static void addPublic(Class<?>[] candidates, Set<Class<?>> into) {
      for (Class<?> candidate : candidates) {
        if (Modifier.isPublic(candidate.getModifiers())) {
          into.add(candidate);
        } else {
          addPublic(candidate.getInterfaces(), into);
        }
      }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
      return interceptor.intercept(
          method.getName(),
          arguments,
          () -> {
            try {
              return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
              ExceptionUtils.rethrowException(e.getCause());
              throw e;
            }
          });
    }
  }
}
