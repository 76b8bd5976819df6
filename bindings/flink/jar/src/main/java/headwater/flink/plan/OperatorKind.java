package headwater.flink.plan;

/** How an operator's records get their ancestry. */
public enum OperatorKind {
  SOURCE,
  SINK,
  /** Each record has the ancestry of the one in hand, so the operator runs as it is. */
  STATELESS,
  /** Stateless too, and its timestamps become the times of inputs. */
  TIMESTAMPS,
  /** The same in Flink SQL. */
  TABLE_TIMESTAMPS,
  /** A user's function or operator with state, timers or fields that matter. */
  FUNCTION,
  /** A window, window join or co-group of the DataStream API. */
  WINDOW,
  /** A keyed reduce of the DataStream API. */
  REDUCE,
  INTERVAL_JOIN,
  PATTERN,
  TABLE_AGGREGATE,
  /** A join, deduplication or sort of Flink SQL, which keeps rows and emits them again. */
  TABLE_ROWS,
  /** The same, but it also keeps rows in a cache of its own. */
  TABLE_RANK,
  ASYNC,
  OPAQUE;

  /** Whether its subtasks report to the collector. */
  public boolean reports() {
    return this != SOURCE && this != STATELESS && !assignsTimestamps() && this != OPAQUE;
  }

  public boolean assignsTimestamps() {
    return this == TIMESTAMPS || this == TABLE_TIMESTAMPS;
  }
}
