package headwater.jobs;

import java.time.Duration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** Sums of events by key and window, slowly enough to be killed meanwhile. It runs on a cluster. */
public final class EventSums {
  private EventSums() {}

  /** The argument is the number of events. */
  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    long count = arguments.length > 0 ? Long.parseLong(arguments[0]) : 200;
    env.addSource(new EventSource(0, count, 5), "events")
        .assignTimestampsAndWatermarks(Event.times())
        .keyBy(event -> event.key)
        .window(TumblingEventTimeWindows.of(Duration.ofSeconds(5)))
        .reduce(Event::from)
        .name("sum")
        .sinkTo(new org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink<>())
        .name("sums");
    env.execute("event sums");
  }
}
