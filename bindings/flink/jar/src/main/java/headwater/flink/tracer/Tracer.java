package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Parents;
import headwater.flink.ancestry.StepLineage;
import headwater.flink.plan.StreamPlan;
import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import headwater.flink.state.ShadowStore;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Works out the ancestry of what one operator emits. This one sees only the record in hand, which
 * suits an operator that cannot be seen into; each subclass follows one kind of state.
 */
public class Tracer {
  final Subtask subtask;
  final Parents parents;
  private final StepLineage step;

  /** The record in hand and its ancestry, or null as in a timer. */
  Object inputRecord;

  Lineage input;
  long timerTime = Lineage.NO_TIME;

  public Tracer(Subtask subtask) {
    this.subtask = subtask;
    parents = new Parents(subtask.cap);
    StreamPlan stream = subtask.plan.stream;
    boolean hasSteps = stream != null && stream.kind == StreamPlan.Kind.VIEW;
    step = hasSteps ? new StepLineage(stream.id, subtask.cells()) : null;
  }

  /** Comes before the operator's own `initializeState`. */
  public void restore(OperatorStateBackend backend, Attachment attachment, ShadowStore shadows)
      throws Exception {}

  public void beforeOpen(Object operator) throws Exception {}

  public void afterOpen(Object operator) throws Exception {}

  public InternalTimerService<Object> timers(
      InternalTimerService<Object> service, String name, TypeSerializer<?> namespaces)
      throws Exception {
    return service;
  }

  public void beginRecord(StreamRecord<?> record) throws Exception {
    inputRecord = record.getValue();
    input = subtask.task.current;
  }

  public void beginTimer(String service, boolean isEventTime, long time) throws Exception {
    timerTime = time;
  }

  public void end() throws Exception {
    inputRecord = null;
    input = null;
    timerTime = Lineage.NO_TIME;
  }

  /** The ancestry of a record that the operator is emitting. */
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    return finish(parents.clear().add(input), null);
  }

  /** Adds what the operator holds outside its shadows. */
  public void sweep(HeldInputs held) {}

  public void snapshot() throws Exception {}

  /** Adds the operator's own caveat, and makes a step of the record unless that is null. */
  final Lineage finish(Parents all, StreamRecord<?> record) {
    Caveat caveat = subtask.plan.caveat;
    all.add(subtask.caveat(caveat == null && all.isEmpty() ? Caveat.NO_RECORD : caveat));
    if (step == null || record == null) {
      return all;
    }
    return step.set(
        record.hasTimestamp() ? record.getTimestamp() : timerTime, record.getValue(), all);
  }
}
