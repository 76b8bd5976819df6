package headwater.flink.operator;

import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.ancestry.TaskContext;
import headwater.flink.util.ForwardingSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Carries a record's ancestry from task to task, in front of the record. */
public final class WireSerializer<T> extends ForwardingSerializer<T> {
  private static final long serialVersionUID = 1;
  // Beside the size, so that a record which was encoded without ancestry is noticed.
  private static final int MARK = 0xE8_57_A1_01;

  private transient TaskContext task;
  private transient NodeBuffer outgoing;
  private transient NodeBuffer incoming;

  public WireSerializer(TypeSerializer<T> original) {
    super(original);
  }

  /** For operators, whose own use of their serializers must not change. */
  static <T> TypeSerializer<T> unwrap(TypeSerializer<T> serializer) {
    return serializer instanceof WireSerializer
        ? ((WireSerializer<T>) serializer).original
        : serializer;
  }

  // A task reads its own copy of each serializer, on its own thread.
  private Object readResolve() {
    return bound(original, TaskContext.ofThisThread());
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return bound(original.duplicate(), task);
  }

  private static <T> WireSerializer<T> bound(TypeSerializer<T> original, TaskContext task) {
    WireSerializer<T> serializer = new WireSerializer<>(original);
    serializer.task = task;
    serializer.outgoing = new NodeBuffer();
    serializer.incoming = new NodeBuffer();
    return serializer;
  }

  @Override
  public void serialize(T record, DataOutputView target) throws IOException {
    outgoing.clear();
    task.current.appendTo(outgoing);
    outgoing.writeTo(target, MARK);
    original.serialize(record, target);
  }

  /** Flink passes each record on before it reads the next. */
  @Override
  public T deserialize(DataInputView source) throws IOException {
    long header = source.readLong();
    if (header >> 32 != MARK) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              "Headwater cannot be attached at an unaligned checkpoint, whose records in flight"
                  + " have no ancestry. Restore it without Headwater, take a savepoint, and"
                  + " attach at that."));
    }
    incoming.readFrom(source, (int) header);
    task.current = incoming;
    return original.deserialize(source);
  }
}
