package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.StepLineage;
import headwater.flink.cells.RecordColumns;
import headwater.flink.plan.Subtask;
import headwater.flink.report.Outbox;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.types.RowKind;

/** Makes a result of each record that reaches a sink. */
final class SinkTracer extends Tracer {
  private final StepLineage result;
  private final Outbox outbox;
  private final boolean mayHideChange;

  SinkTracer(Subtask subtask, Outbox outbox) {
    super(subtask);
    this.outbox = outbox;
    result = new StepLineage(subtask.plan.stream.id, subtask.cells());
    mayHideChange = RecordColumns.hasChanges(subtask.plan.recordType) && !subtask.plan.showsChange;
  }

  @Override
  public void beginRecord(StreamRecord<?> record) throws InterruptedException {
    Lineage ancestry = subtask.task.current;
    RowKind change = mayHideChange ? RecordColumns.changeOf(record.getValue()) : RowKind.INSERT;
    if (change != RowKind.INSERT) {
      // Nothing at submission shows that a source gives changes, so there is no column for this.
      String reason = "this row is a change of kind " + change.shortString();
      ancestry =
          parents
              .clear()
              .add(ancestry)
              .add(Caveat.encode(Caveat.Promise.EXACT, subtask.plan.name, reason));
    }
    outbox.add(
        result.set(record.getTimestamp(), record.getValue(), ancestry), record.getTimestamp());
  }

  /** What a sink passes on, such as files to commit, is no row. */
  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    return Nodes.NONE;
  }
}
