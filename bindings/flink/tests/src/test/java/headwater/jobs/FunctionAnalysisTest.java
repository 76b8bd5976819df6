package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import headwater.flink.analysis.FunctionAnalysis;
import headwater.flink.analysis.FunctionFacts;
import headwater.flink.ancestry.Caveat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.java.tuple.Tuple2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What is read from the bytecode of functions that keep things in fields. */
class FunctionAnalysisTest {
  abstract static class Mapper extends RichMapFunction<Event, Object> {}

  static class LastAmount extends Mapper {
    private long last;

    @Override
    public Object map(Event event) {
      long change = event.amount - last;
      remember(event);
      return change;
    }

    private void remember(Event event) {
      last = event.amount;
    }
  }

  static class Inherited extends LastAmount {}

  static class Counter extends Mapper {
    private final AtomicLong count = new AtomicLong();

    @Override
    public Object map(Event event) {
      return count.incrementAndGet();
    }
  }

  static class Rising implements FilterFunction<Event> {
    private static final long[] HIGHEST = new long[8];

    @Override
    public boolean filter(Event event) {
      boolean rises = event.amount > HIGHEST[(int) event.key];
      HIGHEST[(int) event.key] = event.amount;
      return rises;
    }
  }

  static class Mean {
    private double sum;

    double with(long amount) {
      sum += amount;
      return sum;
    }
  }

  static class InHelper extends Mapper {
    private final Mean mean = new Mean();

    @Override
    public Object map(Event event) {
      return mean.with(event.amount);
    }
  }

  static class InNestedList extends Mapper {
    private final Map<Long, List<Event>> byKey = new HashMap<>();

    @Override
    public Object map(Event event) {
      byKey.computeIfAbsent(event.key, key -> new ArrayList<>()).add(event);
      return byKey.get(event.key).size();
    }
  }

  static class HalfReused extends Mapper {
    private final Tuple2<Long, Long> reused = new Tuple2<>();

    @Override
    public Object map(Event event) {
      reused.f0 = event.id;
      if (event.amount > 5) {
        reused.f1 = event.amount;
      }
      return reused;
    }
  }

  static class Reused extends Mapper {
    private final Tuple2<Long, String> reused = new Tuple2<>();
    private final StringBuilder text = new StringBuilder();

    @Override
    public Object map(Event event) {
      text.setLength(0);
      text.append(event.amount);
      reused.f0 = event.id;
      reused.f1 = text.toString();
      return reused;
    }
  }

  static class Tools extends Mapper {
    private final Map<Long, String> names = Map.of(1L, "one");
    private transient java.util.regex.Pattern pattern;
    private transient org.apache.flink.metrics.Counter seen;

    @Override
    public Object map(Event event) {
      if (pattern == null) {
        pattern = java.util.regex.Pattern.compile("\\d+");
      }
      seen.inc();
      return names.get(event.key) + pattern.matcher(event.inputs).replaceAll("#");
    }
  }

  static class Sampler implements FilterFunction<Event> {
    private static final Set<Long> FAILED = new HashSet<>();
    private int seen;

    @Override
    public boolean filter(Event event) {
      if (FAILED.add(event.id)) {
        throw new IllegalStateException("once");
      }
      return ++seen % 10 == 0;
    }
  }

  static class ChangesInPlace extends Mapper {
    private transient ValueState<List<Event>> events;

    @Override
    public Object map(Event event) throws IOException {
      if (events.value() == null) {
        events.update(new ArrayList<>());
      }
      return events.value().add(event);
    }
  }

  private static FunctionFacts factsOf(org.apache.flink.api.common.functions.Function function) {
    return FunctionAnalysis.of(function, Set.of());
  }

  static Stream<Arguments> keepers() {
    List<Event> captured = new ArrayList<>();
    MapFunction<Event, Integer> lambda = event -> captured.add(event) ? captured.size() : 0;
    return Stream.of(
        Arguments.of(new LastAmount(), "last"),
        Arguments.of(new Inherited(), "last"),
        Arguments.of(new Counter(), "count"),
        Arguments.of(new Rising(), "HIGHEST"),
        Arguments.of(new InHelper(), "mean"),
        Arguments.of(new InNestedList(), "byKey"),
        Arguments.of(new HalfReused(), "reused"),
        Arguments.of(lambda, "what its lambda has captured"));
  }

  @ParameterizedTest
  @MethodSource("keepers")
  void findsTheFieldThatKeepsData(
      org.apache.flink.api.common.functions.Function function, String field) {
    FunctionFacts facts = factsOf(function);
    assertThat(facts.caveat).isEqualTo(Caveat.PLAIN_FIELDS);
    assertThat(facts.detail).isEqualTo("in " + field);
  }

  @Test
  void acceptsFieldsThatCarryNothingFromRecordToRecord() {
    long limit = Long.parseLong("5");
    FilterFunction<Event> lambda = event -> event.amount > limit;
    MapFunction<Event, String> reference = Event::toString;
    assertThat(List.of(new Reused(), new Tools(), new Sampler(), lambda, reference))
        .allSatisfy(function -> assertThat(factsOf(function).detail).isNull());
  }

  @Test
  void noticesStateThatIsChangedButNotWritten() {
    assertThat(factsOf(new ChangesInPlace()).caveat).isEqualTo(Caveat.UNTRACED_STATE);
  }
}
