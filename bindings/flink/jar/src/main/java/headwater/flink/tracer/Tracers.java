package headwater.flink.tracer;

import headwater.flink.plan.Subtask;
import headwater.flink.report.Outbox;

/** Chooses the tracer for an operator. */
public final class Tracers {
  private Tracers() {}

  /** `outbox` is null unless the operator is a sink. */
  public static Tracer of(Subtask subtask, Outbox outbox) {
    switch (subtask.plan.kind) {
      case SINK:
        return new SinkTracer(subtask, outbox);
      case FUNCTION:
        return new FunctionTracer(subtask);
      case WINDOW:
        return new WindowTracer(subtask);
      case REDUCE:
        return new AggregateTracer(subtask);
      case INTERVAL_JOIN:
        return new IntervalJoinTracer(subtask);
      case PATTERN:
        return new PatternTracer(subtask);
      case TABLE_AGGREGATE:
        return new TableAggregateTracer(subtask);
      case TABLE_ROWS:
        return new TableRowsTracer(subtask, false);
      case TABLE_RANK:
        return new TableRowsTracer(subtask, true);
      case ASYNC:
        return new AsyncTracer(subtask);
      default:
        return new Tracer(subtask);
    }
  }
}
