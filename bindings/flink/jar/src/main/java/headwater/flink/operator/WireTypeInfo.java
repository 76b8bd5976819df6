package headwater.flink.operator;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;

/** The type of a side output, from which Flink makes the serializer on its edge. */
public final class WireTypeInfo<T> extends GenericTypeInfo<T> {
  private static final long serialVersionUID = 1;

  private final TypeInformation<T> original;

  public WireTypeInfo(TypeInformation<T> original) {
    super(original.getTypeClass());
    this.original = original;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new WireSerializer<>(original.createSerializer(config));
  }
}
