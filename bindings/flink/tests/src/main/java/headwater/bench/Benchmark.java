package headwater.bench;

import com.sun.management.OperatingSystemMXBean;
import headwater.jobs.OldSink;
import java.io.File;
import java.io.Serializable;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Runs one workload in this process, and prints what it cost as JSON. Its arguments are the
 * workload, its file, the seconds that the file spans, how often to read it, a folder for
 * checkpoints, and then settings of the form KEY=VALUE.
 */
public final class Benchmark {
  private static final AtomicLong RESULTS = new AtomicLong();
  private static final AtomicLong TOTAL = new AtomicLong();
  // What the process had used at the start of each pass, and at the end.
  private static final List<Double> CPU_SECONDS = new CopyOnWriteArrayList<>();
  private static final List<Long> LIVE_BYTES = new CopyOnWriteArrayList<>();

  private Benchmark() {}

  /** A record's time. */
  interface Time<T> extends Serializable {
    long of(T record);
  }

  private static final class Tally extends OldSink<Long> {
    @Override
    public void invoke(Long value, Context context) {
      RESULTS.incrementAndGet();
      TOTAL.addAndGet(value);
    }
  }

  /** One for each step of time, so that the windows that are open do not depend on the speed. */
  static <T> WatermarkStrategy<T> watermarks(Time<T> time) {
    WatermarkStrategy<T> atEachStep =
        context ->
            new WatermarkGenerator<>() {
              private long latest = Long.MIN_VALUE;

              @Override
              public void onEvent(T record, long timestamp, WatermarkOutput output) {
                if (timestamp > latest) {
                  latest = timestamp;
                  output.emitWatermark(
                      new org.apache.flink.api.common.eventtime.Watermark(latest - 1));
                }
              }

              @Override
              public void onPeriodicEmit(WatermarkOutput output) {}
            };
    return atEachStep.withTimestampAssigner((record, given) -> time.of(record));
  }

  public static void main(String[] arguments) throws Exception {
    Path checkpoints = Path.of(arguments[4]);
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("rest.bind-address", "127.0.0.1");
    config.setString("jobmanager.bind-host", "127.0.0.1");
    config.setString("execution.checkpointing.interval", "5s");
    config.setString("execution.checkpointing.dir", checkpoints.toUri().toString());
    config.setString("execution.checkpointing.num-retained", "10000");
    config.setString(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    Stream.of(arguments)
        .skip(5)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> config.setString(pair[0], pair[1]));

    LineSource.Replay replay =
        new LineSource.Replay(
            arguments[1], Long.parseLong(arguments[2]), Integer.parseInt(arguments[3]));
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);
    (arguments[0].equals("blackouts") ? Blackouts.of(env, replay) : Accidents.of(env, replay))
        .addSink(new Tally())
        .name(arguments[0]);
    Peaks peaks = new Peaks(checkpoints);
    Future<?> job = env.executeAsync(arguments[0]).getJobExecutionResult();
    for (; !job.isDone(); Thread.sleep(100)) {
      peaks.sample();
    }
    job.get();
    beginPass();
    System.out.printf(
        "{\"cpu\": %s, \"live\": %s, \"heap\": %d, \"checkpoint\": %d, \"results\": %s,"
            + " \"total\": %s}%n",
        CPU_SECONDS, LIVE_BYTES, peaks.heap, peaks.checkpoint, RESULTS, TOTAL);
  }

  static void beginPass() {
    // Or old garbage piles up for as long as there is room, and hides whether what is live grows.
    if (Boolean.getBoolean("collectGarbage")) {
      System.gc();
      LIVE_BYTES.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    CPU_SECONDS.add(
        ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime()
            / 1e9);
  }

  private static final class Peaks {
    private final Path checkpoints;
    private final Set<File> measured = new HashSet<>();
    long heap;
    long checkpoint;

    Peaks(Path checkpoints) {
      this.checkpoints = checkpoints;
    }

    void sample() {
      for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
        var last = ((com.sun.management.GarbageCollectorMXBean) collector).getLastGcInfo();
        if (last != null) {
          long used =
              last.getMemoryUsageAfterGc().entrySet().stream()
                  .filter(pool -> pool.getKey().matches(".*(Eden|Survivor|Old|Tenured).*"))
                  .mapToLong(pool -> pool.getValue().getUsed())
                  .sum();
          heap = Math.max(heap, used);
        }
      }
      filesIn(checkpoints.toFile())
          .flatMap(Peaks::filesIn)
          .filter(
              folder ->
                  !measured.contains(folder)
                      && new File(folder, "_metadata").exists()
                      && measured.add(folder))
          .forEach(
              folder ->
                  checkpoint = Math.max(checkpoint, filesIn(folder).mapToLong(File::length).sum()));
    }

    // Flink deletes its checkpoints when the job ends, perhaps while they are being listed.
    private static Stream<File> filesIn(File folder) {
      return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }
  }
}
