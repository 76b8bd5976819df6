package headwater.flink.operator;

import headwater.flink.util.Interceptor;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import org.apache.flink.util.function.FunctionWithException;

/** Where the message is that a KafkaSource has in hand. Its classes are in the job's own jar. */
final class KafkaOffsets {
  int partition;
  long offset;
  private boolean isUnused;
  private Field partitionField;
  private Field offsetField;

  KafkaOffsets(Object sourceOperator) {
    FunctionWithException<Object, Object, Exception> readers =
        Internals.get(sourceOperator, "readerFactory");
    FunctionWithException<Object, Object, Exception> traced =
        context -> trace(readers.apply(context));
    Internals.set(sourceOperator, "readerFactory", traced);
  }

  /** Whether the record in hand is the first that its message has given. */
  boolean take() {
    boolean isFirst = isUnused;
    isUnused = false;
    return isFirst;
  }

  private Object trace(Object reader) {
    Interceptor emitter =
        (method, arguments, call) -> {
          if (method.equals("emitRecord")) {
            note(arguments[0]);
          }
          return call.proceed();
        };
    Internals.set(
        reader,
        "recordEmitter",
        Interceptor.around(Internals.get(reader, "recordEmitter"), emitter));
    return reader;
  }

  private void note(Object message) throws IllegalAccessException {
    if (offsetField == null) {
      partitionField = Internals.field(message.getClass(), "partition");
      offsetField = Internals.field(message.getClass(), "offset");
    }
    partition = partitionField.getInt(message);
    offset = offsetField.getLong(message);
    isUnused = true;
  }
}
