package headwater.flink.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SweepScheduleTest {
  private final SweepSchedule schedule = new SweepSchedule(1000, 5000);

  private long[] dueAfterSweepOf(long millis) {
    schedule.noteSweep(millis);
    return LongStream.rangeClosed(1, 20).filter(schedule::isDue).toArray();
  }

  @Test
  void oneSlowSweepPutsNothingOff() {
    for (long millis : new long[] {900, 10, 900}) {
      assertThat(dueAfterSweepOf(millis)).containsExactly(5, 10, 15, 20);
    }
  }

  @Test
  void sweepsThatStaySlowComeMoreRarely() {
    schedule.noteSweep(40);
    assertThat(dueAfterSweepOf(90)).containsExactly(10, 20);
    assertThat(dueAfterSweepOf(90)).containsExactly(20);
    assertThat(dueAfterSweepOf(10)).containsExactly(5, 10, 15, 20);
  }
}
