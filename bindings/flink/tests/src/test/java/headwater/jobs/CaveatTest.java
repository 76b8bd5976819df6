package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import headwater.flink.Ancestry;
import headwater.flink.Headwater;
import headwater.flink.submit.GraphHook;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.InputSelection;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where an explanation cannot be exact, it says so, and the job's results stay as they are. */
class CaveatTest {
  private static final int EVENTS = 400;
  private static Journal journal;
  private static String listing;

  static final class Batches implements FlatMapFunction<Event, Event> {
    private final List<Event> waiting = new ArrayList<>();

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      waiting.add(event);
      if (waiting.size() == 4) {
        out.collect(Event.from(waiting));
        waiting.clear();
      }
    }
  }

  static final class DeclaredBatches implements FlatMapFunction<Event, Event> {
    private final List<Event> waiting = new ArrayList<>();
    private final List<Ancestry> ancestry = new ArrayList<>();

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      waiting.add(event);
      ancestry.add(Headwater.current());
      if (waiting.size() == 4) {
        Headwater.used(ancestry);
        out.collect(Event.from(waiting));
        waiting.clear();
        ancestry.clear();
      }
    }
  }

  static final class Cached implements MapFunction<Event, Event> {
    private final Map<Long, Long> squares = new HashMap<>();

    @Override
    public Event map(Event event) {
      event.amount = squares.computeIfAbsent(event.key, key -> key * key);
      return event;
    }
  }

  static final class SumSinceLarge extends Functions.Keyed {
    private transient ValueState<Event> sum;

    @Override
    public void open(OpenContext context) {
      sum = value("sum", Event.class);
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      Event before = sum.value();
      Event after = before == null || event.amount > 800 ? event : Event.from(before, event);
      sum.update(after);
      out.collect(before == null ? event : Event.from(before, event));
    }
  }

  static final class EachOfWindow extends ProcessWindowFunction<Event, Event, Long, GlobalWindow> {
    @Override
    public void process(Long key, Context context, Iterable<Event> events, Collector<Event> out) {
      events.forEach(out::collect);
    }
  }

  /** It is no POJO, so its text is all that there is of it. */
  static final class Unprintable {
    private final long id;

    Unprintable(long id) {
      this.id = id;
    }

    @Override
    public String toString() {
      if (id == 3) {
        throw new IllegalStateException("no text");
      }
      return "number " + id;
    }
  }

  /** Flink refuses to checkpoint it, and Headwater to wrap it. */
  static final class Choosy extends AbstractStreamOperator<Event>
      implements TwoInputStreamOperator<Event, Event, Event>, InputSelectable {
    @Override
    public InputSelection nextSelection() {
      return InputSelection.ALL;
    }

    @Override
    public void processElement1(StreamRecord<Event> record) {
      output.collect(record);
    }

    @Override
    public void processElement2(StreamRecord<Event> record) {}
  }

  @BeforeAll
  static void run(@TempDir Path folder) throws Exception {
    Map<String, List<String>> plain = Scenario.plainResults(folder, CaveatTest::build);
    Jobs jobs =
        new Jobs(folder)
            .set("headwater.max-running-inputs", "20")
            .set("headwater.max-inputs", "100");
    StreamExecutionEnvironment env =
        jobs.set("headwater.trusted-functions", Cached.class.getName()).traced();
    build(env);
    listing = Jobs.messagesOf(env::execute);
    assertThat(KeptResults.take()).isEqualTo(plain);
    journal = new Journal(jobs.journal);
    journal.assertWhole();
  }

  private static void build(StreamExecutionEnvironment env) {
    DataStream<Event> events = Jobs.events(env, EVENTS);
    KeyedStream<Event, Long> keyed = events.keyBy(event -> event.key);
    KeptResults.of(events.flatMap(new Batches()).name("batcher").setParallelism(1), "plain_fields");
    KeptResults.of(events.flatMap(new DeclaredBatches()).setParallelism(1), "declared");
    KeptResults.of(events.map(new Cached()), "trusted");
    KeptResults.of(keyed.process(new SumSinceLarge()), "maybe_replaced");
    KeptResults.of(keyed.countWindow(3).process(new EachOfWindow()), "looped");
    KeptResults.of(keyed.reduce(Event::from).name("total"), "running");
    KeptResults.of(events.countWindowAll(EVENTS).reduce(Event::from), "wide");
    KeptResults.of(
        events.map(event -> new Unprintable(event.id)).setParallelism(1).startNewChain(),
        "unprintable");
    KeptResults.of(
        events.connect(events).transform("choosy", Types.POJO(Event.class), new Choosy()),
        "unwrapped");

    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    Schema schema =
        Schema.newBuilder()
            .columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
            .watermark("ts", "SOURCE_WATERMARK()")
            .build();
    tables.createTemporaryView("events", events, schema);
    String moving =
        "SELECT key, SUM(amount) OVER w amount, inputs FROM events WINDOW w AS (PARTITION BY key"
            + " ORDER BY ts ROWS 2 PRECEDING)";
    KeptResults.of(tables.toChangelogStream(tables.sqlQuery(moving)), "moving");
  }

  @ParameterizedTest
  @CsvSource({
    "plain_fields, batcher, 'in waiting'",
    "unwrapped, choosy, cannot see into",
    "moving, OverAggregate, cannot see into"
  })
  void namesTheOperatorThatItCannotFollow(String output, String operator, String reason) {
    assertThat(listing).containsPattern(operator + " +partial .*" + reason);
    for (Journal.Result result : journal.of(output)) {
      assertThat(result.ancestry()).isEqualTo("partial");
      assertThat(result.caveats()).contains(operator);
    }
  }

  @Test
  void believesTheUser() {
    journal.assertExplained("declared", "exact");
    journal.assertExplained("trusted", "exact");
  }

  @Test
  void saysWhenItMayCiteTooMuch() {
    journal.assertExplained("looped", "superset");
    assertThat(journal.of("looped")).allMatch(result -> result.cited().size() == 3);
    journal.assertExplained("maybe_replaced", "partial");
    assertThat(journal.of("maybe_replaced"))
        .anyMatch(result -> result.ancestry().equals("superset"));
  }

  @Test
  void capsARunningTotalAtItsLatestInputs() {
    journal.assertExplained("running", "partial");
    for (Journal.Result result : journal.of("running")) {
      List<Long> truth = result.truth().stream().map(Long::valueOf).sorted().toList();
      List<Long> cited = result.cited().stream().map(Long::valueOf).sorted().toList();
      assertThat(cited).hasSizeLessThanOrEqualTo(22);
      assertThat(truth).endsWith(cited.toArray(Long[]::new));
      assertThat(result.caveats().contains("[total] [its state held more"))
          .isEqualTo(cited.size() < truth.size());
    }
    assertThat(journal.of("running")).anyMatch(result -> result.ancestry().equals("partial"));
  }

  @Test
  void capsAWindow() {
    Journal.Result result = journal.of("wide").get(0);
    assertThat(result.ancestry()).isEqualTo("partial");
    assertThat(result.cited()).hasSizeBetween(70, 100).contains("" + (EVENTS - 1));
  }

  @Test
  void keepsARecordThatHasNoCells() {
    assertThat(journal.of("unprintable")).hasSize(EVENTS);
    for (Journal.Result result : journal.of("unprintable")) {
      boolean isBroken = result.cited().equals(Set.of("3"));
      assertThat(result.row().get("value").isNull()).isEqualTo(isBroken);
      assertThat(result.ancestry()).isEqualTo(isBroken ? "partial" : "exact");
    }
  }

  @Test
  void leavesABatchJobAsItIs(@TempDir Path folder) throws Exception {
    Jobs jobs = new Jobs(folder).set("execution.runtime-mode", "BATCH");
    StreamExecutionEnvironment env = jobs.traced();
    KeptResults.of(Jobs.events(env, 50).keyBy(event -> event.key).reduce(Event::from), "sums");
    assertThat(Jobs.messagesOf(env::execute)).contains("batch execution is not traced");
    assertThat(KeptResults.take().get("sums")).hasSize(8);
    assertThat(jobs.journal).doesNotExist();
  }

  @Test
  void knowsItsVersionsOfFlink() {
    assertThat(Stream.of("1.20.0", "1.20-SNAPSHOT", "2.2.1"))
        .allMatch(version -> GraphHook.refusalOf(version).isEmpty());
    for (String version : List.of("1.19.3", "2.1.0", "2.20.0", "<unknown>")) {
      assertThat(GraphHook.refusalOf(version).orElseThrow())
          .contains("1.20 and 2.2, not " + version);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "headwater.max-input, 5, is not a setting",
    "headwater.collector, tcp://127.0.0.1:1, either headwater.collector or headwater.journal",
    "headwater.secret-key, job.key, go together",
    "headwater.command, /no/such/program, cannot start"
  })
  void refusesSettingsThatCannotWork(String key, String value, String words, @TempDir Path folder) {
    StreamExecutionEnvironment env = new Jobs(folder).set(key, value).traced();
    KeptResults.of(Jobs.events(env, 1), "events");
    assertThatThrownBy(env::execute).hasMessageContaining(words);
  }
}
