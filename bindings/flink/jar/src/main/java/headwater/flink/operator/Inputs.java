package headwater.flink.operator;

import headwater.flink.ancestry.InputLineage;
import headwater.flink.ancestry.Lineage;
import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.SourceOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Makes an input of each record that a source emits. */
final class Inputs implements TracedOutput.Explainer {
  // Numbers need no state: after a restore they go on from the checkpoint's id times this.
  private static final long NUMBERS_PER_CHECKPOINT = 1_000_000_000;
  // Beside Kafka's partitions, for the records that a message gives after its first.
  private static final int FIRST_EXTRA_PARTITION = 1_000_000;

  private final Subtask subtask;
  private final InputLineage lineage;
  private int partition;
  private long number;
  private KafkaOffsets kafka;
  private Thread emittingThread;
  private boolean hasNoTimes;

  Inputs(Subtask subtask) {
    this.subtask = subtask;
    lineage = new InputLineage(subtask.plan.stream.id, subtask.cells());
    partition = subtask.index;
    if (subtask.job.isExactlyOnce) {
      number = subtask.restoredCheckpoint * NUMBERS_PER_CHECKPOINT;
    } else if (subtask.isRetry || subtask.restoredCheckpoint != 0) {
      // Here records from after the last checkpoint may outlive a restart.
      number = System.currentTimeMillis() * 1_000_000;
    }
  }

  StreamOperator<Object> attach(StreamOperator<Object> operator, MailboxExecutor mailbox) {
    if (operator instanceof SourceOperator) {
      traceReader(operator);
    }
    // Flink tells a subtask which checkpoint it is restored from only if it has some state.
    mailbox.execute(
        () -> Attachment.factsIn(((AbstractStreamOperator<?>) operator).getOperatorStateBackend()),
        "Headwater: register state");
    return operator;
  }

  // A reader's records do not pass the operator's output, but each gets its timestamp just before.
  private void traceReader(Object operator) {
    Timestamps.observe(operator, (record, time) -> subtask.task.current = next(record, time));
    if (subtask.plan.readsOneKafkaTopic) {
      kafka = new KafkaOffsets(operator);
      partition += FIRST_EXTRA_PARTITION;
    }
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    if (emittingThread != Thread.currentThread()) {
      emittingThread = Thread.currentThread();
      subtask.task.adoptThisThread();
    }
    // With object reuse, a source that gives no times shows the one that its last record was given.
    hasNoTimes |= subtask.job.reusesObjects && !record.hasTimestamp();
    return next(record.getValue(), hasNoTimes ? Lineage.NO_TIME : record.getTimestamp());
  }

  private Lineage next(Object record, long time) {
    return kafka != null && kafka.take()
        ? lineage.set(kafka.partition, kafka.offset, time, record)
        : lineage.set(partition, ++number, time, record);
  }
}
