package headwater.jobs;

import headwater.flink.Headwater;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Local environments for tests, with a folder for the journal and checkpoints. */
final class Jobs {
  private static final Set<Long> FAIL_AT = ConcurrentHashMap.newKeySet();

  final Path journal;
  final Configuration config = new Configuration();
  private final Path checkpoints;

  Jobs(Path folder) {
    journal = folder.resolve("journal");
    checkpoints = folder.resolve("checkpoints");
    FAIL_AT.clear();
    KeptResults.take();
    set("parallelism.default", "2");
    set("rest.bind-address", "127.0.0.1");
    set("jobmanager.bind-host", "127.0.0.1");
    set("taskmanager.bind-host", "127.0.0.1");
    set("taskmanager.memory.network.min", "128mb");
    set("taskmanager.memory.network.max", "128mb");
    set("taskmanager.memory.managed.size", "256mb");
    set("taskmanager.memory.segment-size", "8kb");
    set("execution.buffer-timeout.interval", "5ms");
    set("pipeline.auto-watermark-interval", "10ms");
    set("pipeline.max-parallelism", "12");
    set("restart-strategy.type", "none");
    set("headwater.command", Journal.COMMAND);
    set("headwater.expire-every", "20ms");
  }

  Jobs set(String key, String value) {
    config.setString(key, value);
    return this;
  }

  Jobs withCheckpoints() {
    return set("execution.checkpointing.interval", "20ms")
        .set("execution.checkpointing.dir", checkpoints.toUri().toString())
        .set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
  }

  Jobs withRestarts(int count) {
    return set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "" + count)
        .set("restart-strategy.fixed-delay.delay", "10ms");
  }

  /** The job fails once at each of these events. */
  Jobs failingAt(Long... ids) {
    FAIL_AT.addAll(List.of(ids));
    return this;
  }

  Jobs fromLatestCheckpoint() throws IOException {
    return set("execution.state-recovery.path", latestCheckpoint().toUri().toString());
  }

  Path latestCheckpoint() throws IOException {
    try (Stream<Path> files = Files.walk(checkpoints)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::getParent)
          .max(
              Comparator.comparing(
                  folder -> Long.parseLong(folder.getFileName().toString().substring(4))))
          .orElseThrow();
    }
  }

  StreamExecutionEnvironment plain() {
    return StreamExecutionEnvironment.getExecutionEnvironment(config);
  }

  StreamExecutionEnvironment traced() {
    StreamExecutionEnvironment env = plain();
    Headwater.attach(env, journal);
    return env;
  }

  /** With a collector of the test's own. */
  StreamExecutionEnvironment tracedTo(String endpoint) {
    Configuration traced = new Configuration(config);
    traced.setString("execution.job-listeners", Headwater.class.getName());
    traced.setString("headwater.collector", endpoint);
    return StreamExecutionEnvironment.getExecutionEnvironment(traced);
  }

  /** With checkpoints, a hundred come for each, so that a test knows where those fall. */
  static DataStream<Event> events(StreamExecutionEnvironment env, int count) {
    var pace =
        env.getCheckpointConfig().isCheckpointingEnabled()
            ? RateLimiterStrategy.perCheckpoint(100)
            : RateLimiterStrategy.noOp();
    return env.fromSource(
            new DataGeneratorSource<>(Event::numbered, count, pace, Types.POJO(Event.class)),
            Event.times(),
            "events")
        .setParallelism(1)
        .map(Jobs::failIfDue)
        .setParallelism(1);
  }

  static Event failIfDue(Event event) {
    if (FAIL_AT.remove(event.id)) {
      throw new IllegalStateException("a failure that the test asked for");
    }
    return event;
  }

  /** What Headwater says while this runs. */
  static String messagesOf(Callable<?> work) throws Exception {
    PrintStream terminal = System.err;
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    System.setErr(new PrintStream(said, true, StandardCharsets.UTF_8));
    try {
      work.call();
    } finally {
      System.setErr(terminal);
    }
    return said.toString(StandardCharsets.UTF_8);
  }

  /** A second stream over the same times, from the older source API and without timestamps. */
  static DataStream<Event> others(StreamExecutionEnvironment env, int count) {
    return env.addSource(new EventSource(100_000, count, 0), "others")
        .setParallelism(1)
        .assignTimestampsAndWatermarks(Event.times())
        .setParallelism(1);
  }
}
