package headwater.flink.tracer;

import headwater.flink.plan.Subtask;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator;
import org.apache.flink.util.Collector;

/** For the interval join of the DataStream API. */
final class IntervalJoinTracer extends CallbackRowsTracer {
  IntervalJoinTracer(Subtask subtask) {
    super(subtask);
  }

  @Override
  public boolean traces(StateDescriptor<?, ?> descriptor) {
    return List.of("LEFT_BUFFER", "RIGHT_BUFFER").contains(descriptor.getName());
  }

  @Override
  Object rowIn(Object holder) {
    return ((IntervalJoinOperator.BufferEntry<?>) holder).getElement();
  }

  @Override
  @SuppressWarnings("unchecked")
  Object citing(Object userFunction) {
    ProcessJoinFunction<Object, Object, Object> join =
        (ProcessJoinFunction<Object, Object, Object>) userFunction;
    return new ProcessJoinFunction<Object, Object, Object>() {
      @Override
      public void processElement(Object left, Object right, Context context, Collector<Object> out)
          throws Exception {
        cite(Stream.of(left, right));
        join.processElement(left, right, context, out);
      }
    };
  }
}
