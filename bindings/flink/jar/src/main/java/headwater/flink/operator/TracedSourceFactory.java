package headwater.flink.operator;

import headwater.flink.util.Internals;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceAware;

/** Flink chains a source to some operators only if its factory is of this class. */
final class TracedSourceFactory<T> extends SourceOperatorFactory<T> {
  private static final long serialVersionUID = 1;

  private final StreamOperatorFactory<T> traced;

  TracedSourceFactory(SourceOperatorFactory<T> original, StreamOperatorFactory<T> traced) {
    super(Internals.get(original, "source"), Internals.get(original, "watermarkStrategy"));
    this.traced = traced;
    setChainingStrategy(original.getChainingStrategy());
  }

  @Override
  public <O extends StreamOperator<T>> O createStreamOperator(
      StreamOperatorParameters<T> parameters) {
    ((ProcessingTimeServiceAware) traced).setProcessingTimeService(processingTimeService);
    return traced.createStreamOperator(parameters);
  }

  @Override
  public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
    return ((CoordinatedOperatorFactory<T>) traced).getCoordinatorProvider(name, id);
  }
}
