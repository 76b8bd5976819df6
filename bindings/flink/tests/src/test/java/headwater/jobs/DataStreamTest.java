package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of operator in one job, held against the oracle and the plain job. */
class DataStreamTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final OutputTag<Event> SMALL = new OutputTag<>("small", Types.POJO(Event.class));
  private static Map<String, List<String>> plain;

  @BeforeAll
  static void runPlain(@TempDir Path folder) throws Exception {
    plain = Scenario.plainResults(folder, DataStreamTest::build);
  }

  @ParameterizedTest
  @MethodSource("headwater.jobs.Scenario#chosen")
  void explainsEveryKindExactly(Scenario scenario, @TempDir Path folder) throws Exception {
    Journal journal = scenario.run(folder, DataStreamTest::build);
    Map<String, List<String>> traced = KeptResults.take();

    assertThat(traced.keySet()).isEqualTo(plain.keySet()).hasSizeGreaterThan(20);
    traced.forEach(
        (output, results) -> {
          journal.assertExplained(output, "exact");
          Scenario.assertSameResults(journal, output, results);
          // Which rule an event meets depends on a race in the plain job too.
          if (!output.equals("rules")) {
            assertThat(results).as(output).isEqualTo(plain.get(output));
          }
        });
    assertThat(journal.of("rules")).hasSize(Scenario.EVENTS);
    assertThat(journal.of("chain").get(0).views()).isEmpty();
    assertThat(journal.of("two_levels").get(0).views()).containsOnly("by_key", "all_keys");
    assertThat(journal.of("interval_join").get(0).views()).containsExactly("Interval_Join");
    for (Journal.Result result : journal.of("union")) {
      assertThat(Instant.parse(result.inputs().get(0).get("time").asText()).toEpochMilli())
          .isEqualTo(result.row().get("time").asLong());
    }
  }

  private static void build(StreamExecutionEnvironment env) {
    DataStream<Event> events = Jobs.events(env, Scenario.EVENTS);
    DataStream<Event> others = Jobs.others(env, Scenario.EVENTS);
    addStateless(events, others);
    addWindows(events.keyBy(event -> event.key));
    addJoins(events, others);
    addFunctions(events.keyBy(event -> event.key), others);
  }

  private static void addStateless(DataStream<Event> events, DataStream<Event> others) {
    SingleOutputStreamOperator<Event> split =
        events
            .filter(event -> event.id % 3 != 0)
            .process(
                new ProcessFunction<Event, Event>() {
                  @Override
                  public void processElement(Event event, Context context, Collector<Event> out) {
                    if (event.amount < 500) {
                      context.output(SMALL, event);
                    } else {
                      out.collect(Event.from(List.of(event)));
                      out.collect(Event.from(event, event));
                    }
                  }
                });
    KeptResults.of(split, "chain");
    KeptResults.of(split.getSideOutput(SMALL), "side_chained");
    KeptResults.of(split.getSideOutput(SMALL).rebalance(), "side_sent");
    KeptResults.of(events.union(others), "union");
    KeptResults.of(
        AsyncDataStream.orderedWait(events, new Functions.SlowLookup(), 1, TimeUnit.MINUTES),
        "async_ordered");
    KeptResults.of(
        AsyncDataStream.unorderedWait(events, new Functions.SlowLookup(), 1, TimeUnit.MINUTES),
        "async_unordered");
  }

  private static void addWindows(KeyedStream<Event, Long> keyed) {
    TumblingEventTimeWindows tumbling = TumblingEventTimeWindows.of(SECOND.multipliedBy(5));
    DataStream<Event> sums = keyed.window(tumbling).reduce(Event::from).name("by key");
    KeptResults.of(sums, "tumbling");
    KeptResults.of(
        sums.filter(sum -> sum.amount > 1000)
            .windowAll(tumbling)
            .reduce(Event::from)
            .name("all keys"),
        "two_levels");
    KeptResults.of(
        keyed
            .window(SlidingEventTimeWindows.of(SECOND.multipliedBy(6), SECOND.multipliedBy(2)))
            .aggregate(new Functions.Sum()),
        "sliding");
    KeptResults.of(
        keyed.window(EventTimeSessionWindows.withGap(SECOND)).process(new Functions.Whole<>()),
        "sessions");
    KeptResults.of(keyed.countWindow(7).reduce(Event::from), "counted");
    KeptResults.of(keyed.countWindow(5, 2).process(new Functions.Whole<>()), "evicted");
    KeptResults.of(keyed.window(tumbling).process(new Functions.WithLastWindow()), "window_state");
    KeptResults.of(keyed.reduce(Event::from), "running");
  }

  private static void addJoins(DataStream<Event> events, DataStream<Event> others) {
    KeptResults.of(
        events
            .join(others)
            .where(event -> event.key)
            .equalTo(other -> other.key)
            .window(TumblingEventTimeWindows.of(SECOND.multipliedBy(2)))
            .apply((JoinFunction<Event, Event, Event>) Event::from, Types.POJO(Event.class)),
        "window_join");
    KeptResults.of(
        events
            .keyBy(event -> event.key)
            .intervalJoin(others.keyBy(other -> other.key))
            .between(SECOND.negated(), SECOND)
            .process(
                new ProcessJoinFunction<Event, Event, Event>() {
                  @Override
                  public void processElement(
                      Event left, Event right, Context context, Collector<Event> out) {
                    out.collect(Event.from(left, right));
                  }
                }),
        "interval_join");
    Pattern<Event, ?> rise =
        Pattern.<Event>begin("low")
            .where(SimpleCondition.of(event -> event.amount < 300))
            .times(2)
            .followedBy("high")
            .where(SimpleCondition.of(event -> event.amount > 700))
            .within(SECOND.multipliedBy(8));
    KeptResults.of(
        CEP.pattern(events.keyBy(event -> event.key), rise)
            .select(
                match -> Event.from(match.values().stream().flatMap(List::stream).toList()),
                Types.POJO(Event.class)),
        "pattern");
  }

  private static void addFunctions(KeyedStream<Event, Long> keyed, DataStream<Event> others) {
    KeptResults.of(keyed.process(new Functions.Previous()), "previous");
    KeptResults.of(keyed.process(new Functions.PreviousField()), "previous_field");
    KeptResults.of(keyed.process(new Functions.EveryFifth()), "every_fifth");
    KeptResults.of(keyed.process(new Functions.TimedSums()), "timed_sums");
    KeptResults.of(keyed.process(new Functions.Reminder()), "reminder");
    KeptResults.of(keyed.process(new Functions.LastThree()), "last_three");
    KeptResults.of(keyed.flatMap(new Functions.UntilLarge()), "until_large");
    KeptResults.of(
        keyed.connect(others.broadcast(Functions.Rules.RULES)).process(new Functions.Rules()),
        "rules");
    KeptResults.of(
        keyed
            .keyBy(event -> event.id)
            .connect(others.keyBy(other -> other.id - 100_000))
            .flatMap(new Functions.Pairs()),
        "pairs");
  }
}
