package headwater.flink.ancestry;

/**
 * The inputs and steps behind a record. Most are never needed, so they are encoded only on demand.
 * Unless it is {@link Nodes}, one is good only during the call that passes its record on.
 */
public interface Lineage {
  /** As Flink marks a record that has no timestamp. */
  long NO_TIME = Long.MIN_VALUE;

  void appendTo(NodeBuffer out);

  /** A copy that may be kept. */
  default Nodes keep() {
    NodeBuffer buffer = new NodeBuffer();
    appendTo(buffer);
    return buffer.view();
  }

  /** Gives this timestamp to inputs that have none yet. */
  default void giveTime(long time) {}
}
