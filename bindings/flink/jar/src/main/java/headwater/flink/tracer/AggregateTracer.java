package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.state.StateObserver;
import headwater.flink.state.TracedState;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** For an operator of Flink's that folds each record into an accumulator. */
class AggregateTracer extends Tracer implements StateObserver {
  private static final List<String> ACCUMULATORS = List.of("_op_state", "accState", "window-aggs");

  // The accumulators that were read for the write or the record in hand.
  private final List<StateRead> reads = new ArrayList<>();
  private boolean areReadsUsed;
  private TracedState runningState;

  AggregateTracer(Subtask subtask) {
    super(subtask);
  }

  @Override
  public boolean traces(StateDescriptor<?, ?> descriptor) {
    return ACCUMULATORS.contains(descriptor.getName());
  }

  @Override
  public void read(TracedState state, Object mapKey, Object value) throws Exception {
    startNextUse();
    reads.add(new StateRead(state, null, state.ancestry(null)));
  }

  @Override
  public void missed(TracedState state) {
    startNextUse();
  }

  private void startNextUse() {
    if (areReadsUsed) {
      reads.clear();
    }
    areReadsUsed = false;
  }

  /** Other accumulators that were read have been merged into this one, as sessions are. */
  @Override
  public void written(TracedState state, Object mapKey, Object value) throws Exception {
    boolean hasShadow = false;
    parents.clear();
    for (StateRead read : reads) {
      if (read.isOf(state, null) && read.ancestry != subtask.caveat(Caveat.BEFORE_HEADWATER)) {
        hasShadow = true;
      } else {
        parents.add(read.ancestry);
      }
    }
    parents.add(input);
    if (hasShadow) {
      state.shadow.append(null, parents, subtask.cap);
    } else {
      state.shadow.set(null, parents, subtask.cap);
    }
    areReadsUsed = true;
    runningState = state.namespace() instanceof VoidNamespace ? state : null;
  }

  @Override
  public void added(TracedState state, Object element) {
    throw new IllegalStateException(
        "an accumulator is a ValueState, and " + state.name + " is not");
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    areReadsUsed = true;
    parents.clear();
    reads.forEach(read -> parents.add(read.ancestry));
    return finish(
        parents.add(isOfEarlierValue(record) && !parents.isEmpty() ? null : input), record);
  }

  /** Whether a record takes back the value that the accumulator had before the input. */
  boolean isOfEarlierValue(StreamRecord<?> record) {
    return false;
  }

  @Override
  public void end() throws Exception {
    // Without a window, each input is cited again by every later record.
    if (runningState != null
        && !reads.isEmpty()
        && subtask.runningCap.isExceededBy(reads.get(0).ancestry)) {
      runningState.shadow.append(null, Nodes.NONE, subtask.runningCap);
    }
    runningState = null;
    forgetReads();
    super.end();
  }

  final void forgetReads() {
    reads.clear();
  }
}
