package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Attaching, detaching and going back, at savepoints and checkpoints. */
class RestoreTest {
  private Jobs jobs;
  @TempDir Path folder;

  @BeforeEach
  void makeJobs() {
    jobs = new Jobs(folder).withCheckpoints();
  }

  private static void addSums(DataStream<Event> events) {
    KeyedStream<Event, Long> keyed = events.keyBy(event -> event.key);
    KeptResults.of(keyed.countWindow(5).reduce(Event::from).name("count"), "sums");
    KeptResults.of(keyed.process(new Functions.PreviousField()), "pairs");
  }

  /** Runs up to an event, and has the next job start from there. */
  private String runTo(StreamExecutionEnvironment env, int count) throws Exception {
    addSums(Gate.events(env, count));
    JobClient job = env.executeAsync();
    Gate.awaitCheckpointAt(count);
    String savepoint =
        job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    job.getJobExecutionResult().get();
    jobs.set("execution.state-recovery.path", savepoint);
    return savepoint;
  }

  private void finish(StreamExecutionEnvironment env, int count) throws Exception {
    addSums(Gate.events(env, count));
    Gate.endAt(count);
    env.execute();
  }

  @Test
  void goesOnFromASavepointInAnotherBackend() throws Exception {
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      runTo(jobs.tracedTo(collector.endpoint), 100);
      jobs.set("state.backend.type", "rocksdb").set("parallelism.default", "3");
      finish(jobs.tracedTo(collector.endpoint), 200);
    }
    assertOneExactRun();
  }

  /** The frozen files are what `runTo` left at event 100, so that job must stay as it is. */
  @Test
  void goesOnFromTheSavepointAndCollectorOfVersion1() throws Exception {
    Path frozen = Path.of(System.getProperty("headwater.golden"), "1");
    FileUtils.copyDirectory(frozen.toFile(), folder.toFile());
    jobs.set("execution.state-recovery.path", folder.resolve("savepoint").toUri().toString());
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      finish(jobs.tracedTo(collector.endpoint), 200);
    }
    assertOneExactRun();
  }

  private void assertOneExactRun() throws Exception {
    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    journal.assertExplained("sums", "exact");
    journal.assertExplained("pairs", "exact");
    Scenario.assertSameResults(journal, "sums", KeptResults.take().get("sums"));
  }

  @Test
  void startsANewRunWhenTheJobGoesBack() throws Exception {
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      String early = runTo(jobs.tracedTo(collector.endpoint), 100);
      runTo(jobs.tracedTo(collector.endpoint), 150);
      jobs.set("execution.state-recovery.path", early);
      finish(jobs.tracedTo(collector.endpoint), 200);
    }
    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    journal.assertExplained("pairs", "exact");
    assertThat(journal.eventsOf("predecessor")).hasSize(1);
    assertThat(journal.of("pairs")).hasSize(100);
  }

  @Test
  void saysWhichResultsBeganWithoutIt() throws Exception {
    finish(jobs.plain(), 400);
    Map<String, List<String>> plain = KeptResults.take();

    runTo(jobs.plain(), 100);
    runTo(jobs.traced(), 200);
    // What Headwater had in state is stale after this.
    runTo(jobs.plain(), 300);
    finish(jobs.traced(), 400);

    assertThat(KeptResults.take()).isEqualTo(plain);
    Journal journal = new Journal(jobs.journal);
    for (String output : List.of("sums", "pairs")) {
      journal.assertExplained(output, "partial");
      for (Journal.Result result : journal.of(output)) {
        LongSummaryStatistics ids =
            result.truth().stream().mapToLong(Long::parseLong).summaryStatistics();
        boolean isOld = ids.getMin() < ids.getMax() / 100 * 100;
        assertThat(result.ancestry()).isEqualTo(isOld ? "partial" : "exact");
        assertThat(result.caveats().contains("before Headwater was attached")).isEqualTo(isOld);
      }
    }
  }

  /** Leaves a checkpoint in which records wait for a slow operator. */
  private void leaveRecordsInFlight(Function<Jobs, StreamExecutionEnvironment> environment)
      throws Exception {
    jobs.set("execution.checkpointing.unaligned.enabled", "true");
    StreamExecutionEnvironment env = environment.apply(jobs);
    addSlowly(Gate.events(env, 2000));
    JobClient job = env.executeAsync();
    Gate.await(() -> Gate.CHECKPOINTED.get() >= 1000);
    job.cancel().get();
    assertThatThrownBy(() -> job.getJobExecutionResult().get())
        .hasRootCauseInstanceOf(JobCancellationException.class);
    jobs.fromLatestCheckpoint().withRestarts(100);
  }

  private static void addSlowly(DataStream<Event> events) {
    KeptResults.of(
        events
            .keyBy(event -> event.key)
            .map(
                event -> {
                  Thread.sleep(20);
                  return event;
                }),
        "slow");
  }

  private static void assertRefused(StreamExecutionEnvironment env, String words) {
    addSlowly(Gate.events(env, 0));
    Gate.endAt(0);
    assertThatThrownBy(env::execute).hasStackTraceContaining(words);
    assertThat(KeptResults.take()).isEmpty();
  }

  @Test
  void refusesToAttachAtAnUnalignedCheckpoint() throws Exception {
    leaveRecordsInFlight(Jobs::plain);
    assertRefused(jobs.traced(), "cannot be attached at an unaligned checkpoint");
  }

  @Test
  void refusesToDetachAtAnUnalignedCheckpoint() throws Exception {
    leaveRecordsInFlight(Jobs::traced);
    assertRefused(jobs.plain(), "This unaligned checkpoint was made with Headwater");
  }
}
