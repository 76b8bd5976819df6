package headwater.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Lets a test see how far a job has come, and end its source when the test is ready. */
final class Gate extends OldSource<Event> implements CheckpointedFunction, CheckpointListener {
  static final AtomicLong LIMIT = new AtomicLong();
  static final AtomicLong EMITTED = new AtomicLong();

  /** How many had been emitted by the last checkpoint that completed. */
  static final AtomicLong CHECKPOINTED = new AtomicLong();

  private static final AtomicBoolean ENDS = new AtomicBoolean();
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Map<Long, Long> byCheckpoint = new HashMap<>();
  private transient ListState<Long> saved;
  private long next;
  private volatile boolean isCancelled;

  /** Emits so many events in all, and then waits. */
  static DataStream<Event> events(StreamExecutionEnvironment env, long limit) {
    LIMIT.set(limit);
    EMITTED.set(0);
    CHECKPOINTED.set(-1);
    ENDS.set(false);
    return env.addSource(new Gate(), "events")
        .setParallelism(1)
        .assignTimestampsAndWatermarks(Event.times())
        .setParallelism(1);
  }

  static void endAt(long limit) {
    LIMIT.set(limit);
    ENDS.set(true);
  }

  static void awaitCheckpointAt(long count) throws Exception {
    LIMIT.set(count);
    await(() -> CHECKPOINTED.get() >= count);
  }

  /** The patience runs out only when something is broken. */
  static void await(Callable<Boolean> condition) throws Exception {
    for (Instant end = Instant.now().plus(PATIENCE); !condition.call(); Thread.sleep(10)) {
      if (Instant.now().isAfter(end)) {
        throw new AssertionError("the job never got that far");
      }
    }
  }

  @Override
  public void run(SourceContext<Event> context) throws InterruptedException {
    while (!isCancelled && !(ENDS.get() && next >= LIMIT.get())) {
      if (next >= LIMIT.get()) {
        Thread.sleep(2);
        continue;
      }
      synchronized (context.getCheckpointLock()) {
        context.collect(Event.numbered(next));
        EMITTED.set(++next);
      }
    }
  }

  @Override
  public void cancel() {
    isCancelled = true;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    saved.update(List.of(next));
    byCheckpoint.put(context.getCheckpointId(), next);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    saved =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("next", Long.class));
    saved.get().forEach(value -> next = value);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    CHECKPOINTED.set(byCheckpoint.getOrDefault(checkpoint, CHECKPOINTED.get()));
  }
}
