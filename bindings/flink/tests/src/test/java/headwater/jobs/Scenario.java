package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A way to run a job. Each must give the plain job's results, each once in the journal. */
enum Scenario {
  WITHOUT_CHECKPOINTS(null, false),
  OBJECT_REUSE(null, false),
  HEAP_ALIGNED("hashmap", false),
  HEAP_UNALIGNED("hashmap", true),
  ROCKSDB_ALIGNED("rocksdb", false),
  ROCKSDB_UNALIGNED("rocksdb", true);

  static final int EVENTS = 500;

  private final String backend;
  private final boolean isUnaligned;

  Scenario(String backend, boolean isUnaligned) {
    this.backend = backend;
    this.isUnaligned = isUnaligned;
  }

  /** `./dev trials` runs them all on both versions of Flink, and `./dev test` these. */
  static List<Scenario> chosen() {
    boolean isEarlier = EnvironmentInformation.getVersion().startsWith("1.");
    boolean wantsAll = "all".equals(System.getProperty("headwater.scenarios"));
    return wantsAll
        ? List.of(values())
        : isEarlier
            ? List.of(HEAP_ALIGNED)
            : List.of(OBJECT_REUSE, HEAP_UNALIGNED, ROCKSDB_ALIGNED);
  }

  static Map<String, List<String>> plainResults(
      Path folder, Consumer<StreamExecutionEnvironment> job) throws Exception {
    run(new Jobs(folder).plain(), job);
    return KeptResults.take();
  }

  /** With a backend, the job fails and restarts, then fails for good and is restored rescaled. */
  Journal run(Path folder, Consumer<StreamExecutionEnvironment> job) throws Exception {
    Jobs jobs = new Jobs(folder).set("pipeline.object-reuse", "" + (this == OBJECT_REUSE));
    if (backend != null) {
      jobs.withCheckpoints()
          .set("state.backend.type", backend)
          .set("execution.checkpointing.unaligned.enabled", "" + isUnaligned)
          // Flink saves these timers only for a backend of the right class.
          .set("state.backend.rocksdb.timer-service.factory", isUnaligned ? "ROCKSDB" : "HEAP")
          .set("jobmanager.execution.failover-strategy", "full")
          .withRestarts(1)
          .failingAt(150L, 350L);
      assertThatThrownBy(() -> run(jobs.traced(), job))
          .rootCause()
          .hasMessageContaining("the test asked for");
      KeptResults.take();
      jobs.fromLatestCheckpoint().set("parallelism.default", "3");
    }
    run(jobs.traced(), job);
    Journal journal = new Journal(jobs.journal);
    journal.assertWhole();
    assertThat(journal.eventsOf("predecessor")).isEmpty();
    if (backend != null && !isUnaligned) {
      assertThat(journal.announcedTwice).isZero();
    }
    return journal;
  }

  private static void run(StreamExecutionEnvironment env, Consumer<StreamExecutionEnvironment> job)
      throws Exception {
    job.accept(env);
    env.execute();
  }

  /** The journal has each of the sink's results once. */
  static void assertSameResults(Journal journal, String output, List<String> ofSink) {
    Stream<String> inJournal =
        journal.of(output).stream()
            .map(Journal.Result::row)
            .map(
                row ->
                    KeptResults.text(
                        row.path("_change").asText("+I"),
                        row.get("key").asText(),
                        row.get("amount").asText(),
                        row.get("inputs").asText()));
    assertThat(inJournal.sorted().toList()).as(output).isEqualTo(ofSink);
  }
}
