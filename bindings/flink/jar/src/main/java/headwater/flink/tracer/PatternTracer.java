package headwater.flink.tracer;

import headwater.flink.plan.Subtask;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.cep.functions.PatternProcessFunction;
import org.apache.flink.cep.functions.TimedOutPartialMatchHandler;
import org.apache.flink.cep.nfa.sharedbuffer.Lockable;
import org.apache.flink.util.Collector;

/** For CEP, and so for MATCH_RECOGNIZE: a match has the ancestry of its events. */
final class PatternTracer extends CallbackRowsTracer {
  PatternTracer(Subtask subtask) {
    super(subtask);
  }

  @Override
  public boolean traces(StateDescriptor<?, ?> descriptor) {
    return List.of("eventQueuesStateName", "sharedBuffer-events").contains(descriptor.getName());
  }

  @Override
  Object rowIn(Object holder) {
    return holder instanceof Lockable ? ((Lockable<?>) holder).getElement() : holder;
  }

  @Override
  @SuppressWarnings("unchecked")
  Object citing(Object userFunction) {
    return new Citing((PatternProcessFunction<Object, Object>) userFunction);
  }

  private final class Citing extends PatternProcessFunction<Object, Object>
      implements TimedOutPartialMatchHandler<Object> {
    private final PatternProcessFunction<Object, Object> function;

    Citing(PatternProcessFunction<Object, Object> function) {
      this.function = function;
    }

    @Override
    public void processMatch(
        Map<String, List<Object>> match, Context context, Collector<Object> out) throws Exception {
      cite(match.values().stream().flatMap(List::stream));
      function.processMatch(match, context, out);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void processTimedOutMatch(Map<String, List<Object>> match, Context context)
        throws Exception {
      if (function instanceof TimedOutPartialMatchHandler) {
        cite(match.values().stream().flatMap(List::stream));
        ((TimedOutPartialMatchHandler<Object>) function).processTimedOutMatch(match, context);
      }
    }
  }
}
