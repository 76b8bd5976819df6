import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Hours in which several meters drew nothing. An ordinary job, which knows nothing of Headwater.
 */
public final class Blackouts {
  private Blackouts() {}

  /** What a meter drew. */
  public record Reading(long millis, long meter, long wh) {
    static Reading parse(String line) {
      String[] fields = line.split(",");
      return new Reading(
          Instant.parse(fields[0]).toEpochMilli(),
          Long.parseLong(fields[1]),
          Long.parseLong(fields[2]));
    }
  }

  public static void main(String[] arguments) throws Exception {
    var env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(1000);
    var file = FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(arguments[0]));
    var hours = TumblingEventTimeWindows.of(Duration.ofHours(1));
    env.fromSource(file.build(), WatermarkStrategy.noWatermarks(), "readings")
        .filter(line -> !line.startsWith("ts,"))
        .map(Reading::parse)
        .assignTimestampsAndWatermarks(
            WatermarkStrategy.<Reading>forMonotonousTimestamps()
                .withTimestampAssigner((reading, given) -> reading.millis()))
        .keyBy(Reading::meter)
        .window(hours)
        .reduce((sum, next) -> new Reading(sum.millis(), sum.meter(), sum.wh() + next.wh()))
        .name("hourly")
        .filter(sum -> sum.wh() == 0)
        .map(sum -> 1L)
        .windowAll(hours)
        .reduce(Long::sum)
        .name("idle")
        .filter(meters -> meters > 1)
        .print()
        .name("blackouts");
    env.execute("blackouts");
  }
}
