package headwater.flink.operator;

import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.TaskContext;
import headwater.flink.plan.Subtask;
import headwater.flink.util.Internals;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionWithException;

/** Has an operator that assigns timestamps give them to the inputs of its records too. */
final class Timestamps implements TracedOutput.Explainer {
  private final TaskContext task;
  // Flink SQL has a row's time in a column.
  private int timeColumn = -1;

  private Timestamps(TaskContext task) {
    this.task = task;
  }

  static StreamOperator<Object> create(
      Subtask subtask,
      FunctionWithException<TracedOutput.Explainer, StreamOperator<Object>, Exception> create)
      throws Exception {
    Timestamps timestamps = new Timestamps(subtask.task);
    StreamOperator<Object> operator = create.apply(timestamps);
    timestamps.timeColumn = (Integer) Internals.find(operator, "rowtimeFieldIndex").orElse(-1);
    return operator;
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    task.current.giveTime(
        timeColumn < 0
            ? record.getTimestamp()
            : ((RowData) record.getValue()).getTimestamp(timeColumn, 3).getMillisecond());
    return task.current;
  }
}
