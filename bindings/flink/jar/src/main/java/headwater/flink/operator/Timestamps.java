package headwater.flink.operator;

import headwater.flink.ancestry.TaskContext;
import headwater.flink.util.Interceptor;
import headwater.flink.util.Internals;
import java.util.function.ObjLongConsumer;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionWithException;

/** Has an operator that assigns timestamps give them to the inputs of its records too. */
final class Timestamps {
  private Timestamps() {}

  /** For the DataStream API's operator. Its output stays Flink's own, which is faster. */
  static StreamOperator<Object> fromAssigner(StreamOperator<Object> operator, TaskContext task) {
    observe(operator, (record, time) -> task.current.giveTime(time));
    return operator;
  }

  /** For Flink SQL's, whose rows have their times in a column. */
  static StreamOperator<Object> fromColumn(
      FunctionWithException<TracedOutput.Explainer, StreamOperator<Object>, Exception> create,
      TaskContext task)
      throws Exception {
    int[] column = {0};
    StreamOperator<Object> operator =
        create.apply(
            (record, isSideOutput) -> {
              RowData row = (RowData) record.getValue();
              task.current.giveTime(row.getTimestamp(column[0], 3).getMillisecond());
              return task.current;
            });
    column[0] = Internals.<Integer>get(operator, "rowtimeFieldIndex");
    return operator;
  }

  /** Shows each record, and the time that the operator's WatermarkStrategy gives it. */
  @SuppressWarnings("unchecked")
  static void observe(Object operator, ObjLongConsumer<Object> observer) {
    Interceptor strategy =
        (method, arguments, call) -> {
          Object result = call.proceed();
          if (!method.equals("createTimestampAssigner")) {
            return result;
          }
          TimestampAssigner<Object> assigner = (TimestampAssigner<Object>) result;
          return (TimestampAssigner<Object>)
              (record, given) -> {
                long time = assigner.extractTimestamp(record, given);
                observer.accept(record, time);
                return time;
              };
        };
    Internals.set(
        operator,
        "watermarkStrategy",
        Interceptor.around(Internals.get(operator, "watermarkStrategy"), strategy));
  }
}
