package headwater.flink.operator;

import headwater.flink.plan.OperatorPlan;
import headwater.flink.plan.Subtask;
import headwater.flink.report.Reporter;
import headwater.flink.tracer.Tracer;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.KeyContextHandler;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.operators.YieldingOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Tells a tracer and the collector what happens to one of the job's operators. */
abstract class TracedOperator
    implements StreamOperator<Object>,
        YieldingOperator<Object>,
        KeyContextHandler,
        BoundedMultiInput {
  final Tracer tracer;
  private final StreamOperator<Object> operator;
  private final TracedStateInitializer state;
  private final Reporter reporter;

  /** `reporter` may be null. An operator that cannot be wrapped is returned as it is. */
  @SuppressWarnings("unchecked")
  static StreamOperator<Object> around(
      StreamOperator<Object> operator, Subtask subtask, Tracer tracer, Reporter reporter) {
    if (!OperatorPlan.canWrap(operator.getClass())) {
      return operator;
    }
    return operator instanceof OneInputStreamOperator
        ? new TracedOneInput(
            (OneInputStreamOperator<Object, Object>) operator, subtask, tracer, reporter)
        : new TracedTwoInputs(
            (TwoInputStreamOperator<Object, Object, Object>) operator, subtask, tracer, reporter);
  }

  TracedOperator(
      StreamOperator<Object> operator, Subtask subtask, Tracer tracer, Reporter reporter) {
    this.operator = operator;
    this.tracer = tracer;
    this.reporter = reporter;
    state = new TracedStateInitializer(subtask, tracer);
  }

  @Override
  public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    operator.initializeState(state.around(initializer));
  }

  @Override
  public void open() throws Exception {
    if (reporter != null) {
      reporter.open(
          state.operatorBackend,
          held -> {
            state.shadows.sweep(held);
            tracer.sweep(held);
          });
    }
    tracer.beforeOpen(operator);
    operator.open();
    tracer.afterOpen(operator);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory storage)
      throws Exception {
    state.attachment.snapshot(checkpoint, options);
    tracer.snapshot();
    if (reporter != null) {
      reporter.snapshot(checkpoint, options);
    }
    return operator.snapshotState(checkpoint, time, options, storage);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    if (reporter != null) {
      reporter.complete(checkpoint);
    }
    operator.notifyCheckpointComplete(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    operator.finish();
    if (reporter != null) {
      reporter.finish();
    }
  }

  @Override
  public void close() throws Exception {
    try (Reporter closing = reporter) {
      operator.close();
    }
  }

  /** The operator's key is set in processElement, in the way that Flink would have chosen. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public boolean hasKeyContext2() {
    return false;
  }

  // The rest is passed on as it is.

  @Override
  public void setMailboxExecutor(MailboxExecutor mailbox) {
    if (operator instanceof YieldingOperator) {
      ((YieldingOperator<?>) operator).setMailboxExecutor(mailbox);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    operator.prepareSnapshotPreBarrier(checkpoint);
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    operator.notifyCheckpointAborted(checkpoint);
  }

  @Override
  public void setKeyContextElement1(StreamRecord<?> record) throws Exception {
    operator.setKeyContextElement1(record);
  }

  @Override
  public void setKeyContextElement2(StreamRecord<?> record) throws Exception {
    operator.setKeyContextElement2(record);
  }

  @Override
  public void setCurrentKey(Object key) {
    operator.setCurrentKey(key);
  }

  @Override
  public Object getCurrentKey() {
    return operator.getCurrentKey();
  }

  @Override
  public OperatorMetricGroup getMetricGroup() {
    return operator.getMetricGroup();
  }

  @Override
  public OperatorID getOperatorID() {
    return operator.getOperatorID();
  }

  @Override
  public OperatorAttributes getOperatorAttributes() {
    return operator.getOperatorAttributes();
  }

  @Override
  public void endInput(int input) throws Exception {
    if (operator instanceof BoundedOneInput) {
      ((BoundedOneInput) operator).endInput();
    } else if (operator instanceof BoundedMultiInput) {
      ((BoundedMultiInput) operator).endInput(input);
    }
  }
}
