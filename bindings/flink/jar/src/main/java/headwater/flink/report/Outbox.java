package headwater.flink.report;

import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.plan.Settings;
import headwater.flink.plan.StreamPlan;
import headwater.flink.plan.Subtask;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a subtask has yet to tell the collector. The task's thread adds to it, and the link's thread
 * takes from it. A sink's results go ahead of their checkpoint, and wait in the collector.
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

  /** A report, and what to do once the collector has it. */
  static final class Delivery {
    final byte[] report;
    final Runnable onStored;

    Delivery(byte[] report, Runnable onStored) {
      this.report = report;
      this.onStored = onStored;
    }
  }

  private final Subtask subtask;
  private final Reports reports;
  private final long batchBytes;

  // The task's own.
  private final NodeBuffer open = new NodeBuffer();
  private ResultBatch lost;
  private long round;

  // Guarded by this. The subtask's own writer comes last, after those that it has inherited.
  private final Deque<ResultWriter> writers = new ArrayDeque<>();
  private final ResultWriter own;
  private byte[] held;
  private volatile long unsentBytes;

  Outbox(Subtask subtask, Reports reports) {
    this.subtask = subtask;
    this.reports = reports;
    batchBytes = Math.min(1 << 20, subtask.job.settings.bufferBytes / 4);
    StreamPlan stream = subtask.plan.stream;
    own = new ResultWriter(new SecureRandom().nextLong(), stream == null ? 0 : stream.id);
    writers.add(own);
  }

  public void add(Lineage result, long time) throws InterruptedException {
    if (isFull() && subtask.job.settings.whenFull == Settings.WhenFull.WAIT) {
      awaitRoom();
    } else if (isFull()) {
      drop(time);
      return;
    }
    result.appendTo(open);
    if (open.byteCount() >= batchBytes) {
      seal();
    }
  }

  private boolean isFull() {
    return unsentBytes >= subtask.job.settings.bufferBytes;
  }

  private synchronized void awaitRoom() throws InterruptedException {
    while (isFull()) {
      wait();
    }
  }

  void drop(long time) {
    if (lost == null) {
      LOG.warn("Headwater's feed will have a gap in the results of {}", subtask.plan.name);
      lost = new ResultBatch();
    }
    lost.addLost(time, time);
  }

  /** Ends the open batch. Returns the number of the last. */
  synchronized long seal() {
    if (lost != null) {
      // However long the collector is away, the record of it stays small. The first may be on its
      // way.
      ResultBatch last = own.unsent.peekLast();
      if (own.unsent.size() > 1 && last.isLost()) {
        last.addLost(lost.lostFrom, lost.lostTo);
      } else {
        enqueue(lost);
      }
      lost = null;
    }
    if (open.byteCount() > 0) {
      ResultBatch batch = new ResultBatch();
      batch.results = open.toBytes();
      open.clear();
      enqueue(batch);
    }
    return own.lastNumber;
  }

  private void enqueue(ResultBatch batch) {
    batch.number = ++own.lastNumber;
    batch.round = round;
    own.unsent.add(batch);
    unsentBytes += batch.results.length;
    notifyAll();
  }

  /** For the results that follow. Call it right after {@link #seal}. */
  void beginRound(long number) {
    round = number;
  }

  synchronized void commit(long through, long checkpoint, boolean isFinished) {
    if (through > own.confirmed || isFinished) {
      own.commit = new ResultWriter.Commit(through, checkpoint, false, isFinished);
      notifyAll();
    }
  }

  /** It replaces an earlier round that has not been sent. */
  synchronized void reportHeld(byte[] report) {
    held = report;
    notifyAll();
  }

  synchronized List<byte[]> save() throws IOException {
    List<byte[]> saved = new ArrayList<>();
    for (ResultWriter writer : writers) {
      saved.add(writer.save());
    }
    return saved;
  }

  synchronized void restore(byte[] saved) throws IOException {
    writers.addFirst(ResultWriter.restore(saved, subtask.restoredCheckpoint));
    unsentBytes += writers.getFirst().unsentBytes();
  }

  /** Waits for something to send. Null after the timeout. */
  synchronized Delivery next(Duration timeout) throws InterruptedException {
    Delivery delivery = next();
    if (delivery == null) {
      wait(timeout.toMillis());
      delivery = next();
    }
    return delivery;
  }

  // A round's report must follow the commit of the results that came before it.
  private Delivery next() {
    ResultWriter writer = writers.getFirst();
    ResultBatch batch = writer.unsent.peekFirst();
    ResultWriter.Commit commit = writer.commit;
    if (commit != null && (batch == null || batch.number > commit.through)) {
      return new Delivery(reports.commit(writer, commit), () -> onCommitted(writer, commit));
    }
    if (commit == null && held != null) {
      byte[] report = held;
      return new Delivery(report, () -> held = held == report ? null : held);
    }
    if (batch == null) {
      return null;
    }
    return new Delivery(
        reports.batch(writer, batch), () -> unsentBytes -= writer.unsent.remove().results.length);
  }

  private void onCommitted(ResultWriter writer, ResultWriter.Commit commit) {
    writer.confirmed = commit.through;
    if (writer != own) {
      writers.remove(writer);
    } else if (writer.commit == commit) {
      writer.commit = null;
    }
  }

  synchronized void onStored(Delivery delivery) {
    delivery.onStored.run();
    notifyAll();
  }

  /** Waits for all that is committed to arrive. False if nothing has for that long. */
  synchronized boolean awaitDelivery(Duration patience) throws InterruptedException {
    while (writers.getFirst().commit != null || held != null) {
      long start = System.nanoTime();
      wait(patience.toMillis() + 1);
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(patience) >= 0) {
        return false;
      }
    }
    return true;
  }
}
