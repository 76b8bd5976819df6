package headwater.flink.tracer;

import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.HeldInputs;
import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.Parents;
import headwater.flink.plan.Subtask;
import java.util.Iterator;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.util.function.ThrowingConsumer;

/** For the aggregates of Flink SQL, with or without windows. */
final class TableAggregateTracer extends AggregateTracer implements WindowBuffers.Listener {
  private final WindowBuffers buffers;
  private final Parents retraction;
  private boolean isWindow;

  TableAggregateTracer(Subtask subtask) {
    super(subtask);
    buffers = new WindowBuffers(subtask, this, false);
    retraction = new Parents(subtask.cap);
  }

  @Override
  public void afterOpen(Object operator) {
    buffers.intercept(operator);
    isWindow = !(operator instanceof KeyedProcessOperator);
  }

  @Override
  public void beginRecord(StreamRecord<?> record) throws Exception {
    super.beginRecord(record);
    if (RowDataUtil.isRetractMsg((RowData) inputRecord)) {
      input = retraction.clear().add(input).add(subtask.caveat(Caveat.RETRACTED));
    }
  }

  @Override
  public Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    Lineage lineage = super.explain(record, isSideOutput);
    // A window that fires again takes back a value whose inputs are among those that it has now.
    if (isWindow && RowDataUtil.isRetractMsg((RowData) record.getValue())) {
      parents.add(subtask.caveat(Caveat.RETRACTED));
    }
    return lineage;
  }

  @Override
  boolean isOfEarlierValue(StreamRecord<?> record) {
    return RowDataUtil.isRetractMsg((RowData) record.getValue());
  }

  @Override
  public Lineage bufferedInput() {
    return input;
  }

  @Override
  public void combine(
      Nodes ancestry,
      Iterator<RowData> rows,
      ThrowingConsumer<Iterator<RowData>, Exception> combiner)
      throws Exception {
    Lineage outer = input;
    input = ancestry;
    combiner.accept(rows);
    forgetReads();
    input = outer;
  }

  @Override
  public void sweep(HeldInputs held) {
    buffers.sweep(held);
  }
}
