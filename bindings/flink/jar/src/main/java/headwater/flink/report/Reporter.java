package headwater.flink.report;

import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.plan.JobPlan;
import headwater.flink.plan.OperatorKind;
import headwater.flink.plan.Settings;
import headwater.flink.plan.Subtask;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.ThrowingConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a subtask's reports to the job's checkpoints. Each is a round: it commits a sink's results,
 * and now and then every operator says which inputs it still holds, so that the others can expire.
 * A job without checkpoints has rounds by the clock.
 */
public final class Reporter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
  private static final long TICK_MILLIS = 100;
  private static final Duration BRIEF_WAIT = Duration.ofSeconds(2);

  private static final class Round {
    long lastBatch;
    byte[] held;
    boolean isFinished;
  }

  private final Subtask subtask;
  private final ProcessingTimeService clock;
  private final Reports reports;
  private final Outbox outbox;
  private final boolean isSink;
  private final long roundMillis;
  private final SweepSchedule sweeps;
  private final NavigableMap<Long, Round> incomplete = new TreeMap<>();

  private ThrowingConsumer<HeldInputs, Exception> sweep;
  private ListState<byte[]> state;
  private CollectorLink link;
  private ScheduledFuture<?> ticks;
  private long lastRound;
  private boolean isFinished;
  private boolean isStopping;

  public Reporter(Subtask subtask, ProcessingTimeService clock) {
    this.subtask = subtask;
    this.clock = clock;
    reports = new Reports(subtask);
    outbox = new Outbox(subtask, reports);
    isSink = subtask.plan.kind == OperatorKind.SINK;
    JobPlan job = subtask.job;
    roundMillis = job.hasCheckpoints() ? job.checkpointMillis : job.settings.expireEvery.toMillis();
    sweeps = new SweepSchedule(roundMillis, job.settings.expireEvery.toMillis());
    lastRound =
        job.hasCheckpoints()
            ? subtask.restoredCheckpoint
            : System.currentTimeMillis() / roundMillis;
    outbox.beginRound(lastRound);
  }

  public Outbox outbox() {
    return outbox;
  }

  public void open(OperatorStateBackend backend, ThrowingConsumer<HeldInputs, Exception> sweeper)
      throws Exception {
    sweep = sweeper;
    if (isSink) {
      state =
          backend.getListState(
              new ListStateDescriptor<>(
                  "headwater.results", BytePrimitiveArraySerializer.INSTANCE));
      for (byte[] saved : state.get()) {
        outbox.restore(saved);
      }
    }
    if (!subtask.job.hasCheckpoints()) {
      if (isSink && subtask.isRetry) {
        outbox.drop(Lineage.NO_TIME); // what the last attempt had not sent
      }
      ticks = clock.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS);
    }
    link = new CollectorLink(subtask, reports, outbox);
  }

  private void tick(long now) throws Exception {
    long round = System.currentTimeMillis() / roundMillis;
    if (round > lastRound) {
      begin(round);
      complete(round);
    } else if (isSink) {
      outbox.commit(outbox.seal(), 0, false);
    }
  }

  public void snapshot(long checkpoint, CheckpointOptions options) throws Exception {
    SnapshotType type = options.getCheckpointType();
    isStopping = type.isSavepoint() && ((SavepointType) type).isSynchronous();
    if (subtask.job.hasCheckpoints()) {
      begin(checkpoint);
    } else {
      outbox.commit(outbox.seal(), checkpoint, false);
    }
    if (isSink) {
      state.update(outbox.save());
    }
  }

  private void begin(long number) throws Exception {
    lastRound = number;
    Round round = new Round();
    round.lastBatch = outbox.seal();
    round.isFinished = isFinished;
    outbox.beginRound(number);
    if (isFinished ? !isSink : sweeps.isDue(number)) {
      long start = System.nanoTime();
      HeldInputs held = new HeldInputs();
      if (!isFinished) {
        sweep.accept(held);
      }
      round.held = reports.held(number, held.toWords(), isFinished);
      sweeps.noteSweep((System.nanoTime() - start) / 1_000_000);
      // While checkpoints keep failing, one sweep is enough to keep.
      incomplete.values().forEach(earlier -> earlier.held = null);
    }
    incomplete.put(number, round);
  }

  public void complete(long number) {
    Map<Long, Round> done = incomplete.headMap(number, true);
    done.forEach(
        (id, round) -> {
          if (isSink) {
            outbox.commit(round.lastBatch, subtask.job.hasCheckpoints() ? id : 0, round.isFinished);
          }
          if (round.held != null) {
            outbox.reportHeld(round.held);
          }
        });
    done.clear();
  }

  public void finish() throws Exception {
    isFinished = true;
    if (!subtask.job.hasFinalCheckpoint) {
      begin(lastRound + 1);
      complete(lastRound);
    }
  }

  /** After a failure, the restored state has what was not delivered. After the end, nothing has. */
  @Override
  public void close() {
    if (ticks != null) {
      ticks.cancel(false);
    }
    if (link == null) {
      return;
    }
    Settings settings = subtask.job.settings;
    boolean isLastChance = isSink && (isFinished || isStopping);
    try (CollectorLink closing = link) {
      while (!outbox.awaitDelivery(isLastChance ? settings.endTimeout : BRIEF_WAIT)
          && isLastChance) {
        LOG.error(
            "Headwater's collector at {} has not taken the last results of {}",
            subtask.job.collector,
            subtask.plan.name);
        if (settings.whenFull == Settings.WhenFull.GAP) {
          break;
        }
      }
    } catch (InterruptedException cancelled) {
      Thread.currentThread().interrupt();
    }
  }
}
