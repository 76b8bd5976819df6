package headwater.jobs;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.RichCoFlatMapFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;

/** Functions of the kinds that people write. Each gives its results their true inputs. */
final class Functions {
  private Functions() {}

  abstract static class Keyed extends KeyedProcessFunction<Long, Event, Event> {
    <T> ValueState<T> value(String name, Class<T> type) {
      return getRuntimeContext().getState(new ValueStateDescriptor<>(name, type));
    }
  }

  /** State that is read, then overwritten with the record in hand. */
  static final class Previous extends Keyed {
    private transient ValueState<Event> previous;

    @Override
    public void open(OpenContext context) {
      previous = value("previous", Event.class);
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      Event before = previous.value();
      previous.update(event);
      if (before != null && event.amount > before.amount) {
        out.collect(Event.from(before, event));
      }
    }
  }

  /** The same with only a field of the record, which no identity gives away. */
  static final class PreviousField extends Keyed {
    private transient ValueState<Long> previousId;

    @Override
    public void open(OpenContext context) {
      previousId = value("previous", Long.class);
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      Long before = previousId.value();
      if (before != null) {
        out.collect(Event.from(Event.numbered(before), event));
      }
      previousId.update(event.id);
    }
  }

  /** Two states that grow together, and are reset by writing to them. */
  static final class EveryFifth extends Keyed {
    private transient ValueState<Integer> count;
    private transient ValueState<String> ids;

    @Override
    public void open(OpenContext context) {
      count = value("count", Integer.class);
      ids = value("ids", String.class);
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      int seen = count.value() == null ? 1 : count.value() + 1;
      String all = (ids.value() == null ? "" : ids.value()) + event.id + ",";
      if (seen < 5) {
        count.update(seen);
        ids.update(all);
        return;
      }
      Event result = Event.from(List.of(event));
      result.inputs = all;
      out.collect(result);
      count.update(0);
      ids.update("");
    }
  }

  /** Tumbling windows by hand, from a map and timers. */
  static final class TimedSums extends Keyed {
    private transient MapState<Long, Event> sums;

    @Override
    public void open(OpenContext context) {
      sums =
          getRuntimeContext()
              .getMapState(new MapStateDescriptor<>("sums", Long.class, Event.class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      long end = event.time / 4000 * 4000 + 3999;
      Event sum = sums.get(end);
      sums.put(end, sum == null ? event : Event.from(sum, event));
      context.timerService().registerEventTimeTimer(end);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) throws Exception {
      out.collect(sums.get(time));
      sums.remove(time);
    }
  }

  /** A timer that reads no state. Its time says which event set it. */
  static final class Reminder extends Keyed {
    private static final long FIRST = Event.numbered(0).time;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.timerService().registerEventTimeTimer(FIRST + 1000 * event.id + 5000);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) {
      out.collect(Event.numbered((time - FIRST - 5000) / 1000));
    }
  }

  /** A list that is rewritten without its oldest element. */
  static final class LastThree extends Keyed {
    private transient ListState<Event> last;

    @Override
    public void open(OpenContext context) {
      last = getRuntimeContext().getListState(new ListStateDescriptor<>("last", Event.class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      List<Event> all = new ArrayList<>();
      last.get().forEach(all::add);
      all.add(event);
      out.collect(Event.from(all));
      if (all.size() == 3) {
        all.remove(0);
      }
      last.update(all);
    }
  }

  /** A reducing state with a TTL, which is emptied at each large amount. */
  static final class UntilLarge extends RichFlatMapFunction<Event, Event> {
    private transient ReducingState<Event> sum;

    @Override
    public void open(OpenContext context) {
      ReducingStateDescriptor<Event> descriptor =
          new ReducingStateDescriptor<>("sum", Event::from, Event.class);
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(1)).build());
      sum = getRuntimeContext().getReducingState(descriptor);
    }

    @Override
    public void flatMap(Event event, Collector<Event> out) throws Exception {
      sum.add(event);
      if (event.amount > 800) {
        out.collect(sum.get());
        sum.clear();
      }
    }
  }

  /** Pairs the two streams' events of one index, whichever comes first. */
  static final class Pairs extends RichCoFlatMapFunction<Event, Event, Event> {
    private transient ValueState<Event> waiting;

    @Override
    public void open(OpenContext context) {
      waiting = getRuntimeContext().getState(new ValueStateDescriptor<>("waiting", Event.class));
    }

    @Override
    public void flatMap1(Event event, Collector<Event> out) throws Exception {
      Event other = waiting.value();
      if (other == null) {
        waiting.update(event);
      } else {
        waiting.clear();
        out.collect(Event.from(event, other));
      }
    }

    @Override
    public void flatMap2(Event event, Collector<Event> out) throws Exception {
      flatMap1(event, out);
    }
  }

  /** Holds each event against the latest rule for its key. */
  static final class Rules extends KeyedBroadcastProcessFunction<Long, Event, Event, Event> {
    static final MapStateDescriptor<Long, Event> RULES =
        new MapStateDescriptor<>("rules", Long.class, Event.class);

    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<Event> out)
        throws Exception {
      Event rule = context.getBroadcastState(RULES).get(event.key);
      out.collect(rule == null ? event : Event.from(rule, event));
    }

    @Override
    public void processBroadcastElement(Event rule, Context context, Collector<Event> out)
        throws Exception {
      context.getBroadcastState(RULES).put(rule.key, rule);
    }
  }

  /** Answers late and out of order, so that checkpoints have records in the queue. */
  static final class SlowLookup implements AsyncFunction<Event, Event> {
    @Override
    public void asyncInvoke(Event event, ResultFuture<Event> future) {
      List<Event> answers = Collections.nCopies((int) (event.id % 3), Event.from(List.of(event)));
      CompletableFuture.delayedExecutor(event.amount / 5, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(() -> future.complete(answers));
    }
  }

  /** A whole window at once. */
  static final class Whole<W extends Window> extends ProcessWindowFunction<Event, Event, Long, W> {
    @Override
    public void process(Long key, Context context, Iterable<Event> events, Collector<Event> out) {
      out.collect(Event.from(events));
    }
  }

  /** A window with the one before it, which it keeps in state of its own. */
  static final class WithLastWindow extends ProcessWindowFunction<Event, Event, Long, TimeWindow> {
    private static final ValueStateDescriptor<Event> LAST =
        new ValueStateDescriptor<>("last", Event.class);

    @Override
    public void process(Long key, Context context, Iterable<Event> events, Collector<Event> out)
        throws Exception {
      ValueState<Event> last = context.globalState().getState(LAST);
      Event now = Event.from(events);
      out.collect(last.value() == null ? now : Event.from(last.value(), now));
      last.update(now);
    }
  }

  static final class Sum implements AggregateFunction<Event, List<Event>, Event> {
    @Override
    public List<Event> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<Event> add(Event event, List<Event> all) {
      all.add(event);
      return all;
    }

    @Override
    public Event getResult(List<Event> all) {
      return Event.from(all);
    }

    @Override
    public List<Event> merge(List<Event> one, List<Event> other) {
      one.addAll(other);
      return one;
    }
  }
}
