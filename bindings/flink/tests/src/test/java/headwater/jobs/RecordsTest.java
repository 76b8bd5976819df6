package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The names, columns and times that sources and sinks give. */
class RecordsTest {
  public record Reading(String meter, double kwh, Instant at, boolean isEstimate, byte[] raw) {}

  public static class Nested {
    public Integer absent;
    public BigDecimal price = new BigDecimal("1E+3");
    public List<Place> places = new ArrayList<>(List.of(new Place()));
  }

  public static class Place {
    public String name = "Zürich";
  }

  @TempDir Path folder;

  private static <T> void addPath(
      StreamExecutionEnvironment env, String name, T record, TypeInformation<T> type) {
    env.fromData(List.of(record), type)
        .name(name)
        .rebalance()
        .sinkTo(new DiscardingSink<>())
        .name(name);
  }

  @Test
  void givesAColumnForEachField() throws Exception {
    Jobs jobs = new Jobs(folder);
    StreamExecutionEnvironment env = jobs.traced();
    addPath(
        env,
        "record",
        new Reading("a\"b", 0.5, Instant.ofEpochSecond(1, 2000), true, new byte[] {1}),
        Types.POJO(Reading.class));
    addPath(env, "pojo", new Nested(), Types.POJO(Nested.class));
    addPath(env, "tuple", Tuple2.of(-7, 'x'), Types.TUPLE(Types.INT, Types.CHAR));
    addPath(
        env,
        "row",
        Row.of(1L, null),
        Types.ROW_NAMED(new String[] {"_time", "_ancestry"}, Types.LONG, Types.STRING));
    addPath(env, "long: a.b", Long.MIN_VALUE, Types.LONG);
    addPath(env, "array", new int[] {1, 2}, TypeInformation.of(int[].class));
    env.execute();

    Journal journal = new Journal(jobs.journal);
    Map<String, String> rows =
        Map.of(
            "record",
                "{'meter':'a\\'b','kwh':0.5,'at':'1970-01-01T00:00:01.000002Z','isEstimate':true,'raw':'\\\\x01'",
            "pojo", "{'absent':null,'price':'1000','places':'[Place{name=Zürich}]'",
            "tuple", "{'f0':-7,'f1':'x'",
            "row", "{'_time_2':1,'_ancestry_2':null",
            "long_a_b", "{'value':-9223372036854775808",
            "array", "{'value':'[1, 2]'");
    rows.forEach(
        (name, cells) -> {
          Journal.Result result = journal.of(name + "_2").get(0);
          assertThat(result.row().toString())
              .isEqualTo((cells + ",'_ancestry':'exact'}").replace('\'', '"'));
          assertThat(result.inputs().get(0).get("id").asText()).isEqualTo(name + ":1");
          assertThat(result.inputs().get(0).get("row").toString())
              .startsWith((cells + ",'_time':").replace('\'', '"'));
        });
  }

  @Test
  void keepsAnInputAsItWasWhenALaterOperatorChangesIt() throws Exception {
    Jobs jobs =
        new Jobs(folder).set("pipeline.object-reuse", "true").set("parallelism.default", "1");
    StreamExecutionEnvironment env = jobs.traced();
    DataStream<Event> changed =
        Jobs.events(env, 1)
            .map(
                event -> {
                  event.amount = -1;
                  return event;
                });
    KeptResults.of(changed, "changed");
    env.execute();

    Journal.Result result = new Journal(jobs.journal).of("changed").get(0);
    assertThat(result.inputs().get(0).get("row").get("amount").asLong())
        .isEqualTo(Event.numbered(0).amount);
  }

  @Test
  void timesAnInputByALaterTaskAndExplainsLateRecords() throws Exception {
    Jobs jobs = new Jobs(folder).set("parallelism.default", "1");
    StreamExecutionEnvironment env = jobs.traced();
    OutputTag<Event> late = new OutputTag<>("late", Types.POJO(Event.class));
    WatermarkStrategy<Event> atOnce =
        WatermarkStrategy.<Event>forGenerator(context -> new AfterEachEvent())
            .withTimestampAssigner((event, given) -> event.time);
    SingleOutputStreamOperator<Event> sums =
        env.fromData(Stream.of(0, 12, 1, 39, 2).map(Event::numbered).toList())
            .rebalance()
            .assignTimestampsAndWatermarks(atOnce)
            .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
            .allowedLateness(Duration.ofSeconds(1))
            .sideOutputLateData(late)
            .reduce(Event::from);
    KeptResults.of(sums, "sums");
    KeptResults.of(sums.getSideOutput(late), "late");
    env.execute();

    Journal journal = new Journal(jobs.journal);
    journal.assertExplained("sums", "exact");
    journal.assertExplained("late", "exact");
    assertThat(journal.of("sums").stream().map(Journal.Result::cited))
        .containsExactly(Set.of("0"), Set.of("0", "1"), Set.of("12"), Set.of("39"));
    assertThat(journal.of("sums").get(1).inputs().get(1).get("time").asText())
        .isEqualTo("2023-11-14T22:13:20.100000Z");
  }

  private static final class AfterEachEvent implements WatermarkGenerator<Event> {
    @Override
    public void onEvent(Event event, long time, WatermarkOutput output) {
      output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(time));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  @Test
  void tracesTablesFromAFileToAFile() throws Exception {
    Files.writeString(
        folder.resolve("orders.csv"),
        "1,2024-03-01 10:00:00,9.90,a;b,7;x\n2,2024-03-01 10:00:30,0.10,c,8;y\n");
    Jobs jobs = new Jobs(folder).withCheckpoints();
    StreamTableEnvironment tables = StreamTableEnvironment.create(jobs.traced());
    String files = " WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')";
    tables.executeSql(
        "CREATE TABLE orders (id INT, ts TIMESTAMP(3), price DECIMAL(9, 2), tags ARRAY<STRING>,"
            + " buyer ROW<id INT, name STRING>, WATERMARK FOR ts AS ts)"
            + files.formatted(folder.resolve("orders.csv")));
    tables.executeSql(
        "CREATE TABLE minutes (total DECIMAL(38, 2)) WITH ('connector' = 'blackhole')");
    tables.executeSql("CREATE TABLE copies (id INT)" + files.formatted(folder.resolve("copies")));
    tables
        .createStatementSet()
        .addInsertSql(
            "INSERT INTO minutes SELECT SUM(price) total FROM orders GROUP BY TUMBLE(ts, INTERVAL"
                + " '1' MINUTE)")
        .addInsertSql(
            "INSERT INTO copies SELECT id FROM orders WHERE CARDINALITY(tags) = 2 AND buyer.id = 7")
        .execute()
        .await();

    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    Journal.Result minute = journal.of("minutes").get(0);
    assertThat(minute.row().toString()).isEqualTo("{\"total\":\"10.00\",\"_ancestry\":\"exact\"}");
    assertThat(minute.inputs().stream().map(input -> input.get("time").asText()))
        .containsExactly("2024-03-01T10:00:00Z", "2024-03-01T10:00:30Z");
    assertThat(minute.inputs().get(0).get("id").asText()).matches("orders(\\.1)?:1");
    var copied = journal.of("StreamingFileWriter").get(0).inputs().get(0).get("row");
    assertThat(copied.get("tags").asText()).isEqualTo("[\"a\",\"b\"]");
    assertThat(copied.get("buyer").asText()).isEqualTo("{\"id\":7,\"name\":\"x\"}");
    assertThat(journal.results).hasSize(2);
  }

  @Test
  void tracesASinkThatCommitsAndOneThatIsCollected() throws Exception {
    Jobs jobs = new Jobs(folder).withCheckpoints();
    StreamExecutionEnvironment env = jobs.traced();
    DataStream<Event> events = Jobs.events(env, 150);
    org.apache.flink.core.fs.Path files =
        new org.apache.flink.core.fs.Path(folder.resolve("files").toUri());
    events
        .sinkTo(FileSink.forRowFormat(files, new SimpleStringEncoder<Event>()).build())
        .name("files");
    var collected = events.collectAsync();
    JobClient job = env.executeAsync();
    assertThat(CollectionUtil.iteratorToList(collected)).hasSize(150);
    job.getJobExecutionResult().get();

    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    assertThat(journal.results.values()).hasSize(2).allMatch(results -> results.size() == 150);
    journal.assertExplained("files", "exact");
  }
}
