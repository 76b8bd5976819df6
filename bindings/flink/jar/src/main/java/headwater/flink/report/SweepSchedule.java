package headwater.flink.report;

/** Chooses the rounds in which a subtask searches its state for the inputs that it holds. */
final class SweepSchedule {
  // Sweeps get about one part in so many of a subtask's time.
  private static final int SHARE = 200;

  private final long roundMillis;
  private final long fewestRounds;
  private long lastMillis;
  private long costMillis;

  SweepSchedule(long roundMillis, long expireEveryMillis) {
    this.roundMillis = roundMillis;
    fewestRounds = Math.max(1, expireEveryMillis / roundMillis);
  }

  /** The interval doubles, so that the slowest operator's rounds are among those of all others. */
  boolean isDue(long round) {
    long rounds = fewestRounds;
    while (rounds * roundMillis < costMillis * SHARE) {
      rounds *= 2;
    }
    return round % rounds == 0;
  }

  /** Takes the quicker of the last two sweeps, so that one JVM pause does not delay expiry. */
  void noteSweep(long millis) {
    costMillis = Math.min(lastMillis, millis);
    lastMillis = millis;
  }
}
