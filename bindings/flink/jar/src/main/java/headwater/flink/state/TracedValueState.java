package headwater.flink.state;

import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.internal.InternalValueState;

/** A ValueState whose use is traced. */
final class TracedValueState extends TracedKvState<Object>
    implements InternalValueState<Object, Object, Object> {
  private final ValueState<Object> original;
  private final boolean hasDefault;

  @SuppressWarnings("unchecked")
  TracedValueState(Parts parts) {
    super(parts);
    original = (ValueState<Object>) parts.original;
    // A default cannot be told from a stored value, except that it has no shadow.
    hasDefault = parts.descriptor.getDefaultValue() != null && !parts.wasAttachedLate;
  }

  @Override
  public Object value() throws IOException {
    Object value = original.value();
    if (value == null) {
      observer.missed(this);
    } else {
      unchecked(
          () -> {
            if (!hasDefault || shadow.get(null) != null) {
              observer.read(this, null, value);
            }
          });
    }
    return value;
  }

  @Override
  public void update(Object value) throws IOException {
    if (value == null) {
      clear();
      return;
    }
    original.update(value);
    unchecked(() -> observer.written(this, null, value));
  }
}
