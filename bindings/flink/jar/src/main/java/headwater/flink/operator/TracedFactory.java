package headwater.flink.operator;

import headwater.flink.plan.JobPlan;
import headwater.flink.plan.OperatorPlan;
import headwater.flink.plan.Subtask;
import headwater.flink.report.Reporter;
import headwater.flink.state.UnalignedCheckpointNeedsHeadwater;
import headwater.flink.tracer.Tracer;
import headwater.flink.tracer.Tracers;
import headwater.flink.util.Interceptor;
import java.io.Serializable;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.util.function.FunctionWithException;

/**
 * Makes an operator with tracing around it. The factory keeps each interface of the job's own, by
 * which Flink chains operators and so gives them the ids that savepoints use.
 */
public final class TracedFactory implements Interceptor, Serializable {
  private static final long serialVersionUID = 1;

  private final JobPlan job;
  private final OperatorPlan plan;

  private TracedFactory(JobPlan job, OperatorPlan plan) {
    this.job = job;
    this.plan = plan;
  }

  public static <T> StreamOperatorFactory<T> around(
      StreamOperatorFactory<T> factory, JobPlan job, OperatorPlan plan) {
    StreamOperatorFactory<T> traced = Interceptor.around(factory, new TracedFactory(job, plan));
    return factory instanceof SourceOperatorFactory
        ? new TracedSourceFactory<>((SourceOperatorFactory<T>) factory, traced)
        : traced;
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object intercept(String method, Object[] arguments, Call call) throws Exception {
    if (!method.equals("createStreamOperator")) {
      return call.proceed();
    }
    UnalignedCheckpointNeedsHeadwater.allowOnThisThread();
    StreamOperatorParameters<Object> given = (StreamOperatorParameters<Object>) arguments[0];
    Environment environment = given.getContainingTask().getEnvironment();
    if (environment.getTaskStateManager().isTaskDeployedAsFinished()) {
      arguments[0] = parameters(given, null, null); // it is made, but never opened
      return call.proceed();
    }
    Subtask subtask = new Subtask(job, plan, environment);
    FunctionWithException<TracedOutput.Explainer, StreamOperator<Object>, Exception> create =
        explainer -> {
          arguments[0] = parameters(given, subtask, explainer);
          return (StreamOperator<Object>) call.proceed();
        };
    switch (plan.kind) {
      case STATELESS:
        return create.apply(null);
      case TIMESTAMPS:
        return Timestamps.fromAssigner(create.apply(null), subtask.task);
      case TABLE_TIMESTAMPS:
        return Timestamps.fromColumn(create, subtask.task);
      case SOURCE:
        Inputs inputs = new Inputs(subtask);
        return inputs.attach(create.apply(inputs), given.getMailboxExecutor());
      default:
        Reporter reporter =
            plan.kind.reports() ? new Reporter(subtask, given.getProcessingTimeService()) : null;
        Tracer tracer = Tracers.of(subtask, reporter == null ? null : reporter.outbox());
        return TracedOperator.around(create.apply(tracer::explain), subtask, tracer, reporter);
    }
  }

  private static StreamOperatorParameters<Object> parameters(
      StreamOperatorParameters<Object> given, Subtask subtask, TracedOutput.Explainer explainer) {
    return new StreamOperatorParameters<>(
        given.getContainingTask(),
        new PlainStreamConfig(given.getStreamConfig()),
        explainer == null
            ? given.getOutput()
            : new TracedOutput<>(given.getOutput(), subtask.task, explainer),
        given::getProcessingTimeService,
        given.getOperatorEventDispatcher(),
        given.getMailboxExecutor());
  }
}
