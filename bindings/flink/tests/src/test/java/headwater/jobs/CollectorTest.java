package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The live side: a collector that is killed, away, or behind keys. */
class CollectorTest {
  private Jobs jobs;
  @TempDir Path folder;

  @BeforeEach
  void makeJobs() {
    jobs = new Jobs(folder).withCheckpoints();
  }

  private JobClient start(CollectorProcess collector, long events) throws Exception {
    StreamExecutionEnvironment env = jobs.tracedTo(collector.endpoint);
    KeptResults.of(
        Gate.events(env, events).keyBy(event -> event.key).process(new Functions.LastThree()),
        "recent");
    return env.executeAsync();
  }

  private Journal finish(JobClient job, long events) throws Exception {
    Gate.endAt(events);
    job.getJobExecutionResult().get();
    Journal journal = new Journal(jobs.journal);
    journal.assertExplained("recent", "exact");
    return journal;
  }

  private void assertEachOnce(Journal journal) {
    journal.assertWhole();
    Scenario.assertSameResults(journal, "recent", KeptResults.take().get("recent"));
  }

  private String ask(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(Journal.COMMAND));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  @Test
  void answersAndExpiresWhileTheJobRuns() throws Exception {
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      JobClient job = start(collector, 200);
      Gate.await(() -> ask("why", "journal", "recent:200").contains("_ancestry=\"exact\""));
      // Of the first 200, only each key's last two are still in state.
      Gate.await(() -> ask("impact", "journal", "events:1").contains("expired"));
      assertThat(ask("impact", "journal", "events:200")).contains("live");
      Journal journal = finish(job, 220);
      assertEachOnce(journal);
      assertThat(journal.announcedTwice).isZero();
      assertThat(journal.liveCounts.get(219)).isLessThan(100);
    }
  }

  @Test
  void expiresWithoutCheckpointsToo() throws Exception {
    jobs = new Jobs(folder);
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      JobClient job = start(collector, 200);
      Gate.await(() -> ask("impact", "journal", "events:1").contains("expired"));
      assertEachOnce(finish(job, 220));
      assertThat(collector.messages()).contains("no checkpoints");
    }
  }

  @Test
  void losesNothingToKills() throws Exception {
    Random random = new Random(7);
    try (CollectorProcess collector = new CollectorProcess(jobs.journal).start()) {
      JobClient job = start(collector, 0);
      for (int kill = 1; kill <= 4; kill++) {
        String next = "recent:" + (3000 * kill - 2000);
        Gate.LIMIT.set(3000 * kill);
        Gate.await(() -> ask("why", "journal", next).contains("_ancestry"));
        Thread.sleep(random.nextInt(30));
        collector.kill();
        collector.start();
      }
      assertEachOnce(finish(job, 13_000));
    }
  }

  @Test
  void keepsResultsInStateWhileTheCollectorIsAway() throws Exception {
    jobs.set("headwater.end-timeout", "1ms");
    try (CollectorProcess collector = new CollectorProcess(jobs.journal)) {
      JobClient first = start(collector, 0);
      Gate.awaitCheckpointAt(300);
      jobs.set(
          "execution.state-recovery.path",
          first
              .stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
              .get());
      first.getJobExecutionResult().get();

      collector.start();
      jobs.set("headwater.end-timeout", "2min").set("parallelism.default", "1");
      assertEachOnce(finish(start(collector, 0), 400));
    }
  }

  @Test
  void declaresAGapPastTheBound() throws Exception {
    jobs.set("headwater.buffer-size", "8kb");
    try (CollectorProcess collector = new CollectorProcess(jobs.journal)) {
      JobClient job = start(collector, 0);
      Gate.awaitCheckpointAt(1000);
      collector.start();
      Gate.await(() -> collector.messages().contains("gap"));
      Journal journal = finish(job, 1000);

      assertThat(KeptResults.take().get("recent")).hasSize(1000);
      assertThat(journal.of("recent")).hasSizeBetween(10, 200);
      Set<String> kept =
          journal.of("recent").stream()
              .map(result -> result.row().get("time").asText())
              .collect(Collectors.toSet());
      for (long id = 0; id < 1000; id++) {
        Instant time = Instant.ofEpochMilli(Event.numbered(id).time);
        boolean isInGap =
            journal.eventsOf("missing").stream()
                .anyMatch(
                    gap ->
                        !time.isBefore(Instant.parse(gap.get("from").asText()))
                            && !time.isAfter(Instant.parse(gap.get("to").asText())));
        assertThat(isInGap || kept.contains("" + time.toEpochMilli())).as("event %d", id).isTrue();
      }
    }
  }

  @Test
  void holdsTheJobBackIfAsked() throws Exception {
    jobs.set("headwater.buffer-size", "8kb").set("headwater.when-full", "wait");
    try (CollectorProcess collector = new CollectorProcess(jobs.journal)) {
      JobClient job = start(collector, 1000);
      Gate.await(
          () ->
              Thread.getAllStackTraces().values().stream()
                  .flatMap(Stream::of)
                  .anyMatch(frame -> frame.getMethodName().equals("awaitRoom")));
      collector.start();
      assertEachOnce(finish(job, 1000));
    }
  }

  @Test
  void takesOnlyJobsWhoseKeysItKnows() throws Exception {
    for (String name : List.of("collector", "job", "stranger")) {
      ask("keygen", name);
    }
    String[] keys = {
      "--secret-key", folder + "/collector.key", "--allowed-keys", folder + "/job.pub"
    };
    try (CollectorProcess collector = new CollectorProcess(jobs.journal, keys).start()) {
      jobs.set("headwater.server-key", folder + "/collector.pub")
          .set("headwater.secret-key", folder + "/stranger.key");
      JobClient stranger = start(collector, 10);
      Gate.await(() -> collector.messages().contains("refused a job"));
      stranger.cancel().get();
      stranger.getJobExecutionResult().handle((result, failure) -> null).get();
      assertThat(collector.messages()).doesNotContain("begins run");

      jobs.set("headwater.secret-key", folder + "/job.key");
      assertEachOnce(finish(start(collector, 0), 100));
    }
  }
}
