package headwater.bench;

import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** Days on which eight meters or more drew nothing. */
public final class Blackouts {
  private Blackouts() {}

  /** What a meter drew in an hour, or in a day. */
  public static class Reading {
    public long ts;
    public long meter;
    public long wh;
  }

  static DataStream<Long> of(StreamExecutionEnvironment env, LineSource.Replay replay) {
    TumblingEventTimeWindows days = TumblingEventTimeWindows.of(Duration.ofDays(1));
    return env.addSource(
            new LineSource<>(replay, Blackouts::parse), "readings", Types.POJO(Reading.class))
        .assignTimestampsAndWatermarks(Benchmark.watermarks(reading -> reading.ts))
        .keyBy(reading -> reading.meter)
        .window(days)
        .reduce((sum, reading) -> reading(sum.ts, sum.meter, sum.wh + reading.wh))
        .filter(sum -> sum.wh == 0)
        .map(sum -> 1L)
        .windowAll(days)
        .reduce(Long::sum)
        .filter(meters -> meters > 7);
  }

  private static Reading parse(String[] fields, long shift) {
    return reading(
        (Long.parseLong(fields[0]) + shift) * 1000,
        Long.parseLong(fields[1]),
        Long.parseLong(fields[2]));
  }

  private static Reading reading(long ts, long meter, long wh) {
    Reading reading = new Reading();
    reading.ts = ts;
    reading.meter = meter;
    reading.wh = wh;
    return reading;
  }
}
