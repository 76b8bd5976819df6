package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More windows than the log of a shadow holds, with no checkpoint or sweep to empty it. */
class ManyWindowsTest {
  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void explainsThemExactly(String backend, @TempDir Path folder) throws Exception {
    Jobs jobs =
        new Jobs(folder)
            .set("state.backend.type", backend)
            .set("parallelism.default", "1")
            .set("headwater.expire-every", "10000d");
    StreamExecutionEnvironment env = jobs.traced();
    DataStream<Event> events = Jobs.events(env, 20_000);
    KeptResults.of(
        events
            .keyBy(event -> event.id % 2000)
            .window(SlidingEventTimeWindows.of(Duration.ofDays(16), Duration.ofDays(1)))
            .process(new Functions.Whole<>())
            .filter(sum -> sum.inputs.endsWith("007")),
        "open_together");
    KeptResults.of(
        events
            .keyBy(event -> event.id % 7 + event.id / 14 * 7)
            .countWindow(2)
            .reduce(Event::from)
            .filter(sum -> sum.amount % 10 == 0),
        "soon_gone");
    env.execute();

    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    journal.assertExplained("open_together", "exact");
    journal.assertExplained("soon_gone", "exact");
    assertThat(journal.of("open_together")).hasSize(2 * 16);
    assertThat(journal.of("soon_gone")).hasSizeGreaterThan(900);
  }
}
