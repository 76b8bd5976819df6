package headwater.jobs;

import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;

/** Numbered events, through the older source API. */
public final class EventSource extends OldSource<Event> implements CheckpointedFunction {
  private final long first;
  private final long count;
  private final long pauseMillis;
  private transient ListState<Long> saved;
  private long done;
  private volatile boolean isCancelled;

  /** Its subtasks take the events in turn. It cannot be rescaled. */
  public EventSource(long first, long count, long pauseMillis) {
    this.first = first;
    this.count = count;
    this.pauseMillis = pauseMillis;
  }

  @Override
  public void run(SourceContext<Event> context) throws InterruptedException {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    done = Math.max(done, task.getIndexOfThisSubtask());
    while (done < count && !isCancelled) {
      synchronized (context.getCheckpointLock()) {
        context.collect(Event.numbered(first + done));
        done += task.getNumberOfParallelSubtasks();
      }
      Thread.sleep(pauseMillis);
    }
  }

  @Override
  public void cancel() {
    isCancelled = true;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    saved.update(List.of(done));
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    saved =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("done", Long.class));
    saved.get().forEach(value -> done = value);
  }
}
