package headwater.flink.util;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.flink.util.ExceptionUtils;

/**
 * Lets the JVM inline a method handle into its caller. It does that only for one in a static final
 * field, so each handle gets a class loader, and in that a copy of {@link Caller}.
 */
public final class ConstantHandle extends ClassLoader implements Supplier<MethodHandle> {
  private final MethodHandle handle;

  private ConstantHandle(MethodHandle handle) {
    super(ConstantHandle.class.getClassLoader());
    this.handle = handle.asType(MethodType.methodType(void.class, Object.class, Object.class));
  }

  /** For a handle that takes two objects. */
  @SuppressWarnings("unchecked")
  public static <A, B> BiConsumer<A, B> asConsumer(MethodHandle handle) {
    String name = Caller.class.getName();
    try (InputStream file =
        Caller.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
      byte[] code = file.readAllBytes();
      Class<?> copy = new ConstantHandle(handle).defineClass(name, code, 0, code.length);
      return (BiConsumer<A, B>) copy.getConstructor().newInstance();
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public MethodHandle get() {
    return handle;
  }

  /** Calls the handle of the loader that defined it. */
  public static final class Caller implements BiConsumer<Object, Object> {
    private static final MethodHandle HANDLE =
        (MethodHandle) ((Supplier<?>) Caller.class.getClassLoader()).get();

    @Override
    public void accept(Object first, Object second) {
      try {
        HANDLE.invokeExact(first, second);
      } catch (Throwable e) {
        ExceptionUtils.rethrow(e);
      }
    }
  }
}
