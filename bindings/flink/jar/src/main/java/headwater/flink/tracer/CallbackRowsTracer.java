package headwater.flink.tracer;

import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.Nodes;
import headwater.flink.plan.Subtask;
import headwater.flink.util.Internals;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** For an operator that hands the rows of each match to a user's function. */
abstract class CallbackRowsTracer extends RowsTracer {
  private Object operator;
  private Field functionField;
  private Object function;
  private Object citingFunction;
  private List<Nodes> cited;

  CallbackRowsTracer(Subtask subtask) {
    super(subtask, false);
  }

  /** A function that calls {@link #cite} and then the user's. */
  abstract Object citing(Object userFunction);

  final void cite(Stream<?> rows) {
    cited = rows.map(this::ancestryOf).collect(Collectors.toList());
  }

  @Override
  public final void afterOpen(Object opened) {
    operator = opened;
    functionField = Internals.field(opened.getClass(), "userFunction");
    function = Internals.get(opened, functionField);
    citingFunction = citing(function);
  }

  // The function is swapped only during a call, so that Flink's checkpoints and closing meet the
  // user's own, with whatever interfaces it has.

  @Override
  public final void beginRecord(StreamRecord<?> record) throws Exception {
    super.beginRecord(record);
    Internals.set(operator, functionField, citingFunction);
  }

  @Override
  public final void beginTimer(String service, boolean isEventTime, long time) throws Exception {
    super.beginTimer(service, isEventTime, time);
    Internals.set(operator, functionField, citingFunction);
  }

  @Override
  public final void end() throws Exception {
    Internals.set(operator, functionField, function);
    cited = null;
    super.end();
  }

  @Override
  public final Lineage explain(StreamRecord<?> record, boolean isSideOutput) {
    parents.clear();
    if (cited == null) {
      return finish(parents.add(input), null); // a late record
    }
    cited.forEach(parents::add);
    return finish(parents, isSideOutput ? null : record);
  }
}
