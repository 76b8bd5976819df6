package headwater.flink.plan;

import java.io.Serializable;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** What every subtask knows of the whole job. */
public final class JobPlan implements Serializable {
  private static final long serialVersionUID = 1;

  public final Settings settings;
  public final String collector;
  public final long submission = new SecureRandom().nextLong() | 1;
  public final List<StreamPlan> streams = new ArrayList<>();
  public final List<Integer> reportingOperators = new ArrayList<>();
  public final List<Integer> sinks = new ArrayList<>();

  /** 0 without checkpoints. */
  public final long checkpointMillis;

  public final boolean isExactlyOnce;

  /** Whether no record is in flight in a checkpoint. */
  public final boolean isAligned;

  public final boolean hasFinalCheckpoint;
  public final boolean reusesObjects;

  public JobPlan(Settings settings, String collector, StreamGraph graph, ReadableConfig config) {
    this.settings = settings;
    this.collector = collector;
    CheckpointConfig checkpoints = graph.getCheckpointConfig();
    checkpointMillis =
        checkpoints.isCheckpointingEnabled() ? checkpoints.getCheckpointInterval() : 0;
    isExactlyOnce =
        hasCheckpoints()
            && checkpoints.getCheckpointingConsistencyMode()
                == org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE;
    isAligned = isExactlyOnce && !checkpoints.isUnalignedCheckpointsEnabled();
    hasFinalCheckpoint =
        hasCheckpoints() && config.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH);
    reusesObjects = graph.getExecutionConfig().isObjectReuseEnabled();
  }

  public boolean hasCheckpoints() {
    return checkpointMillis > 0;
  }

  public void add(OperatorPlan operator) {
    if (operator.stream != null) {
      streams.add(operator.stream);
    }
    if (operator.kind.reports()) {
      reportingOperators.add(operator.id());
    }
    if (operator.kind == OperatorKind.SINK) {
      sinks.add(operator.id());
    }
  }
}
