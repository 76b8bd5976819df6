package headwater.flink.plan;

import headwater.flink.ancestry.Cap;
import headwater.flink.ancestry.Caveat;
import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.RecordCells;
import headwater.flink.ancestry.TaskContext;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.runtime.execution.Environment;

/** One running attempt of an operator, with all that tracing it needs. */
public final class Subtask {
  public final JobPlan job;
  public final OperatorPlan plan;
  public final TaskContext task = TaskContext.ofThisThread();
  public final String jobName;
  public final int index;
  public final int parallelism;
  public final boolean isRetry;

  /** 0 if its task has no restored state. */
  public final long restoredCheckpoint;

  public final Cap cap;
  public final Cap runningCap;

  /** For an entry with a group for each row that the job itself holds. */
  public final Cap listCap;

  private final Map<Caveat, Nodes> caveats = new EnumMap<>(Caveat.class);

  public Subtask(JobPlan job, OperatorPlan plan, Environment environment) {
    this.job = job;
    this.plan = plan;
    jobName = environment.getJobInfo().getJobName();
    index = environment.getTaskInfo().getIndexOfThisSubtask();
    parallelism = environment.getTaskInfo().getNumberOfParallelSubtasks();
    isRetry = environment.getTaskInfo().getAttemptNumber() > 0;
    restoredCheckpoint = environment.getTaskStateManager().getRestoreCheckpointId().orElse(0L);
    cap = new Cap(job.settings.maxInputs, plan.name);
    runningCap = new Cap(job.settings.maxRunningInputs, plan.name);
    listCap = new Cap(Integer.MAX_VALUE, plan.name);
  }

  /** Null gives null. */
  public Nodes caveat(Caveat caveat) {
    return caveat == null ? null : caveats.computeIfAbsent(caveat, key -> key.at(plan.name));
  }

  public RecordCells cells() {
    return new RecordCells(
        plan.columns(), plan.name, job.reusesObjects && plan.kind != OperatorKind.SINK);
  }
}
