package headwater.flink.state;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.util.function.BiConsumerWithException;

/** The ancestry of the records that set each timer of a process function. */
public final class TimerShadows implements InternalTimerService<Object> {
  private final InternalTimerService<Object> original;
  private final Supplier<Lineage> cause;
  private final Cap cap;
  // A timer's time is the namespace of its entry.
  private final Shadow eventTime;
  private final Shadow processingTime;

  /** `cause` gives the ancestry of a timer that is being set. */
  public TimerShadows(
      InternalTimerService<Object> original,
      String name,
      ShadowStore store,
      Supplier<Lineage> cause,
      Cap cap)
      throws Exception {
    this.original = original;
    this.cause = cause;
    this.cap = cap;
    eventTime = store.keyed(name + ".event-time", LongSerializer.INSTANCE);
    processingTime = store.keyed(name + ".processing-time", LongSerializer.INSTANCE);
  }

  /** For a timer that fires. Null if its ancestry is not known. */
  public Nodes take(boolean isEventTime, long time) throws Exception {
    Shadow shadow = isEventTime ? eventTime : processingTime;
    shadow.setNamespace(time);
    Nodes nodes = shadow.get(null);
    shadow.clear();
    return nodes;
  }

  private void add(Shadow shadow, long time) {
    shadow.setNamespace(time);
    TracedState.unchecked(() -> shadow.append(null, cause.get(), cap));
  }

  private static void remove(Shadow shadow, long time) {
    shadow.setNamespace(time);
    TracedState.unchecked(shadow::clear);
  }

  @Override
  public void registerEventTimeTimer(Object namespace, long time) {
    original.registerEventTimeTimer(namespace, time);
    add(eventTime, time);
  }

  @Override
  public void registerProcessingTimeTimer(Object namespace, long time) {
    original.registerProcessingTimeTimer(namespace, time);
    add(processingTime, time);
  }

  @Override
  public void deleteEventTimeTimer(Object namespace, long time) {
    original.deleteEventTimeTimer(namespace, time);
    remove(eventTime, time);
  }

  @Override
  public void deleteProcessingTimeTimer(Object namespace, long time) {
    original.deleteProcessingTimeTimer(namespace, time);
    remove(processingTime, time);
  }

  @Override
  public long currentProcessingTime() {
    return original.currentProcessingTime();
  }

  @Override
  public long currentWatermark() {
    return original.currentWatermark();
  }

  @Override
  public void initializeWatermark(long watermark) {
    original.initializeWatermark(watermark);
  }

  @Override
  public void forEachEventTimeTimer(BiConsumerWithException<Object, Long, Exception> visit)
      throws Exception {
    original.forEachEventTimeTimer(visit);
  }

  @Override
  public void forEachProcessingTimeTimer(BiConsumerWithException<Object, Long, Exception> visit)
      throws Exception {
    original.forEachProcessingTimeTimer(visit);
  }
}
