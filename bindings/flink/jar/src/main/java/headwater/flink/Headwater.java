package headwater.flink;

import headwater.flink.ancestry.Nodes;
import headwater.flink.ancestry.TaskContext;
import headwater.flink.plan.Settings;
import headwater.flink.submit.GraphHook;
import headwater.flink.submit.LocalCollector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.DetachedJobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Explains a Flink job's results. To switch it on, name this class in {@code
 * execution.job-listeners}, or call {@link #attach}. This class and {@link Ancestry} are the whole
 * API; the other packages may change.
 */
public final class Headwater implements JobListener {
  private LocalCollector.Use collector;

  /** Flink calls this for each environment that names the class, before it builds a job. */
  public Headwater() {
    GraphHook.install(Headwater.class.getName());
  }

  /**
   * Has the environment's jobs write a journal, through a {@code headwater collect} that runs
   * beside them. It suits a local environment or a test.
   */
  public static void attach(StreamExecutionEnvironment environment, java.nio.file.Path journal) {
    List<String> listeners =
        new ArrayList<>(
            environment
                .getConfiguration()
                .getOptional(DeploymentOptions.JOB_LISTENERS)
                .orElse(List.of()));
    Configuration settings = new Configuration();
    settings.set(DeploymentOptions.JOB_LISTENERS, List.of(Headwater.class.getName()));
    settings.set(Settings.JOURNAL, journal.toString());
    environment.configure(settings);
    // Flink makes each listener that it is given anew, so the others are named only afterwards.
    listeners.add(Headwater.class.getName());
    ((Configuration) environment.getConfiguration())
        .set(DeploymentOptions.JOB_LISTENERS, listeners);
  }

  /**
   * The ancestry of the record in hand, and of the state that has been read for it. Keep it beside
   * a row that you hold in a plain field. Without Headwater it is empty.
   */
  public static Ancestry current() {
    TaskContext.Declarations function = TaskContext.ofThisThread().declarations;
    if (function == null) {
      return new Ancestry(Nodes.NONE);
    }
    Ancestry ancestry = new Ancestry(function.current());
    function.heldBy(ancestry, ancestry.nodes());
    return ancestry;
  }

  /**
   * Says that the next record that this function emits comes from these rows and no others. Several
   * calls add up. Without Headwater it does nothing.
   */
  public static void used(Ancestry... rows) {
    used(Arrays.asList(rows));
  }

  /** As {@link #used(Ancestry...)}. */
  public static void used(Iterable<Ancestry> rows) {
    TaskContext.Declarations function = TaskContext.ofThisThread().declarations;
    if (function != null) {
      rows.forEach(row -> function.used(row.nodes()));
    }
  }

  @Override
  public void onJobSubmitted(JobClient job, Throwable failure) {
    collector = LocalCollector.useUntilEndOf(job);
  }

  @Override
  public void onJobExecuted(JobExecutionResult result, Throwable failure) {
    if (collector != null && !(result instanceof DetachedJobExecutionResult)) {
      collector.end();
    }
  }
}
