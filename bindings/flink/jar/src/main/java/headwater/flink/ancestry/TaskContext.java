package headwater.flink.ancestry;

/** What the operators and serializers of one task share. They run one at a time. */
public final class TaskContext {
  private static final ThreadLocal<TaskContext> OF_THREAD =
      ThreadLocal.withInitial(TaskContext::new);

  /** What a function that is running may say of the records that it emits. */
  public interface Declarations {
    Nodes current();

    void used(Nodes ancestry);

    /** The inputs stay live for as long as `holder` is reachable. */
    void heldBy(Object holder, Nodes ancestry);
  }

  /** The ancestry of the record that is being passed on. */
  public Lineage current = Nodes.NONE;

  /** Null unless a function that calls Headwater's API is running. */
  public Declarations declarations;

  /** Flink builds a task's operators and serializers on a thread that is new for that task. */
  public static TaskContext ofThisThread() {
    return OF_THREAD.get();
  }

  /** For the thread of a SourceFunction, which runs the operators that are chained to it. */
  public void adoptThisThread() {
    OF_THREAD.set(this);
  }
}
