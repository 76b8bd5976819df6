package headwater.flink.util;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A serializer that is another but for what a subclass changes. It is never stored. */
public class ForwardingSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1;

  protected final TypeSerializer<T> original;

  public ForwardingSerializer(TypeSerializer<T> original) {
    this.original = original;
  }

  @Override
  public boolean isImmutableType() {
    return original.isImmutableType();
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return original.duplicate();
  }

  @Override
  public T createInstance() {
    return original.createInstance();
  }

  @Override
  public T copy(T from) {
    return original.copy(from);
  }

  @Override
  public T copy(T from, T reuse) {
    return original.copy(from, reuse);
  }

  @Override
  public void copy(DataInputView source, DataOutputView target) throws IOException {
    serialize(deserialize(source), target);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public void serialize(T record, DataOutputView target) throws IOException {
    original.serialize(record, target);
  }

  @Override
  public T deserialize(DataInputView source) throws IOException {
    return original.deserialize(source);
  }

  @Override
  public T deserialize(T reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    return original.snapshotConfiguration();
  }

  @Override
  public boolean equals(Object other) {
    return other != null
        && other.getClass() == getClass()
        && original.equals(((ForwardingSerializer<?>) other).original);
  }

  @Override
  public int hashCode() {
    return original.hashCode();
  }
}
