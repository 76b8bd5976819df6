package headwater.flink.operator;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.graph.StreamConfig;

/** An operator's configuration, with the serializers that it has without Headwater. */
final class PlainStreamConfig extends StreamConfig {
  private static final long serialVersionUID = 1;

  PlainStreamConfig(StreamConfig config) {
    super(config.getConfiguration());
  }

  @Override
  public <T> TypeSerializer<T> getTypeSerializerIn(int index, ClassLoader loader) {
    return WireSerializer.unwrap(super.getTypeSerializerIn(index, loader));
  }

  @Override
  public <T> TypeSerializer<T> getTypeSerializerOut(ClassLoader loader) {
    return WireSerializer.unwrap(super.getTypeSerializerOut(loader));
  }
}
