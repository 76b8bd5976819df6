package headwater.flink.state;

import java.io.Serializable;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * Lies in each unaligned checkpoint, to make a restore without Headwater fail. The records in
 * flight carry their ancestry, and the plain job would misread them. If the jar is gone, this
 * class's name is the message.
 */
public final class UnalignedCheckpointNeedsHeadwater implements Serializable {
  private static final long serialVersionUID = 1;
  private static final ThreadLocal<Boolean> IS_TRACED = ThreadLocal.withInitial(() -> false);

  /** A task restores its state on its own thread. */
  public static void allowOnThisThread() {
    IS_TRACED.set(true);
  }

  private Object readResolve() {
    if (!IS_TRACED.get()) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              "This unaligned checkpoint was made with Headwater, and the job would misread its"
                  + " records in flight. Restore it with Headwater, and take a savepoint to go on"
                  + " without."));
    }
    return this;
  }
}
