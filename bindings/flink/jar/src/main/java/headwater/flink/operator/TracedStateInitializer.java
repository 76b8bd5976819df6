package headwater.flink.operator;

import headwater.flink.plan.Subtask;
import headwater.flink.state.Attachment;
import headwater.flink.state.ShadowStore;
import headwater.flink.state.StateObserver;
import headwater.flink.state.TracedStates;
import headwater.flink.tracer.FunctionTracer;
import headwater.flink.tracer.Tracer;
import headwater.flink.util.Interceptor;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.Triggerable;

/** Hands an operator its state and timers with tracing around them. */
final class TracedStateInitializer {
  private final Subtask subtask;
  private final Tracer tracer;

  // Set when the operator asks for its state.
  Attachment attachment;
  ShadowStore shadows;
  OperatorStateBackend operatorBackend;

  TracedStateInitializer(Subtask subtask, Tracer tracer) {
    this.subtask = subtask;
    this.tracer = tracer;
  }

  StreamTaskStateInitializer around(StreamTaskStateInitializer initializer) {
    return Interceptor.around(
        initializer,
        (method, arguments, call) ->
            method.equals("streamOperatorStateContext")
                ? trace((StreamOperatorStateContext) call.proceed())
                : call.proceed());
  }

  private StreamOperatorStateContext trace(StreamOperatorStateContext context) throws Exception {
    operatorBackend = context.operatorStateBackend();
    attachment = new Attachment(context);
    shadows = new ShadowStore(context, attachment);
    tracer.restore(operatorBackend, attachment, shadows);

    Map<String, Object> replaced = new HashMap<>();
    if (context.internalTimerServiceManager() != null) {
      replaced.put("internalTimerServiceManager", trace(context.internalTimerServiceManager()));
    }
    if (tracer instanceof StateObserver) {
      TracedStates states = new TracedStates(shadows, (StateObserver) tracer, subtask);
      if (context.keyedStateBackend() != null) {
        replaced.put("keyedStateBackend", states.keyedBackend(context.keyedStateBackend()));
      }
      if (tracer instanceof FunctionTracer) {
        replaced.put("operatorStateBackend", states.operatorBackend(operatorBackend));
      }
    }
    return Interceptor.around(
        context,
        (method, arguments, call) ->
            replaced.containsKey(method) ? replaced.get(method) : call.proceed());
  }

  @SuppressWarnings("unchecked")
  private InternalTimeServiceManager<?> trace(InternalTimeServiceManager<?> manager) {
    return Interceptor.around(
        manager,
        (method, arguments, call) -> {
          if (!method.equals("getInternalTimerService")) {
            return call.proceed();
          }
          String name = (String) arguments[0];
          arguments[3] = new TracedTrigger(name, (Triggerable<Object, Object>) arguments[3]);
          return tracer.timers(
              (InternalTimerService<Object>) call.proceed(),
              name,
              (TypeSerializer<?>) arguments[2]);
        });
  }

  private final class TracedTrigger implements Triggerable<Object, Object> {
    private final String service;
    private final Triggerable<Object, Object> target;

    TracedTrigger(String service, Triggerable<Object, Object> target) {
      this.service = service;
      this.target = target;
    }

    @Override
    public void onEventTime(InternalTimer<Object, Object> timer) throws Exception {
      tracer.beginTimer(service, true, timer.getTimestamp());
      target.onEventTime(timer);
      tracer.end();
    }

    @Override
    public void onProcessingTime(InternalTimer<Object, Object> timer) throws Exception {
      tracer.beginTimer(service, false, timer.getTimestamp());
      target.onProcessingTime(timer);
      tracer.end();
    }
  }
}
