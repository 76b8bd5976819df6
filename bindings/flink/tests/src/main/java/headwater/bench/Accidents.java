package headwater.bench;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Places where several cars have stood still for four reports. */
public final class Accidents {
  private Accidents() {}

  /** A car's position on Linear Road. */
  public record Report(
      long type,
      long ts,
      long vid,
      long speed,
      long xway,
      long lane,
      long dir,
      long seg,
      long pos) {}

  private static final class Standing
      extends ProcessWindowFunction<Report, Long, Long, TimeWindow> {
    @Override
    public void process(Long car, Context context, Iterable<Report> reports, Collector<Long> out) {
      Set<Long> places = new HashSet<>();
      int count = 0;
      for (Report report : reports) {
        places.add(report.pos());
        count++;
      }
      if (count == 4 && places.size() == 1) {
        out.collect(places.iterator().next());
      }
    }
  }

  static DataStream<Long> of(StreamExecutionEnvironment env, LineSource.Replay replay) {
    return env.addSource(
            new LineSource<>(replay, Accidents::parse), "reports", Types.POJO(Report.class))
        .assignTimestampsAndWatermarks(Benchmark.watermarks(Report::ts))
        .filter(report -> report.type() == 0 && report.speed() == 0)
        .keyBy(Report::vid)
        .window(SlidingEventTimeWindows.of(Duration.ofMinutes(2), Duration.ofSeconds(30)))
        .process(new Standing())
        .map(place -> Tuple2.of(place, 1L), Types.TUPLE(Types.LONG, Types.LONG))
        .keyBy(cars -> cars.f0, Types.LONG)
        .window(TumblingEventTimeWindows.of(Duration.ofSeconds(30)))
        .sum(1)
        .map(cars -> cars.f1, Types.LONG)
        .filter(cars -> cars > 1);
  }

  private static Report parse(String[] fields, long shift) {
    return new Report(
        Long.parseLong(fields[0]),
        (Long.parseLong(fields[1]) + shift) * 1000,
        Long.parseLong(fields[2]),
        Long.parseLong(fields[3]),
        Long.parseLong(fields[4]),
        Long.parseLong(fields[5]),
        Long.parseLong(fields[6]),
        Long.parseLong(fields[7]),
        Long.parseLong(fields[8]));
  }
}
