package headwater.flink.state;

import java.util.List;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.JavaSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;

/**
 * What an operator's checkpoints say about Headwater itself. A job that runs on without Headwater
 * carries our state along unchanged, so each checkpoint's id is stored to tell when that happened.
 */
public final class Attachment {
  private static final String CHECKPOINT = "checkpoint";
  private static final String GENERATION = "generation";
  private static final String LATE = "late";

  private final BroadcastState<String, Long> facts;
  private final ListState<UnalignedCheckpointNeedsHeadwater> guard;
  private final boolean isCurrent;
  private final long generation;
  private final boolean wasLate;

  public Attachment(StreamOperatorStateContext context) throws Exception {
    OperatorStateBackend backend = context.operatorStateBackend();
    facts = factsIn(backend);
    guard =
        backend.getListState(new ListStateDescriptor<>("headwater.guard", new JavaSerializer<>()));
    Long saved = facts.get(CHECKPOINT);
    isCurrent = saved != null && saved == context.getRestoredCheckpointId().orElse(-1);
    generation = saved == null ? 1 : facts.get(GENERATION) + (isCurrent ? 0 : 1);
    wasLate = isCurrent ? facts.get(LATE) != 0 : context.isRestored();
  }

  /** As broadcast state, it reaches every subtask of any parallelism. */
  public static BroadcastState<String, Long> factsIn(OperatorStateBackend backend)
      throws Exception {
    return backend.getBroadcastState(
        new MapStateDescriptor<>(
            "headwater.attachment", StringSerializer.INSTANCE, LongSerializer.INSTANCE));
  }

  public void snapshot(long checkpoint, CheckpointOptions options) throws Exception {
    facts.put(CHECKPOINT, checkpoint);
    facts.put(GENERATION, generation);
    facts.put(LATE, wasLate ? 1L : 0L);
    boolean mayBeInFlight = options.isUnalignedCheckpoint() || options.isTimeoutable();
    guard.update(mayBeInFlight ? List.of(new UnalignedCheckpointNeedsHeadwater()) : List.of());
  }

  boolean wasLate() {
    return wasLate;
  }

  /** A name for state of ours. Stale state is left behind under the last generation's names. */
  public String stateName(String name) {
    return "headwater." + generation + "." + name;
  }
}
