package headwater.flink.submit;

import headwater.flink.plan.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.LoggerFactory;

/** A `headwater collect` that runs beside the jobs of this process, for `headwater.journal`. */
public final class LocalCollector {
  private static final Pattern READY = Pattern.compile("collecting at (\\S+)");
  private static final Map<Path, LocalCollector> RUNNING = new HashMap<>();
  // Flink builds a job's graph, and then tells its listeners, on one thread.
  private static final ThreadLocal<LocalCollector> OF_LAST_GRAPH = new ThreadLocal<>();

  private final Path journal;
  private final Process process;
  private final Thread stopOnExit = new Thread(this::stop, "Headwater: stop the collector");
  private final String endpoint;
  private int jobs;

  /** One job's use of a collector, which stops after the last. */
  public static final class Use {
    private LocalCollector collector;

    /** May be called more than once. Returns when the journal is whole. */
    public synchronized void end() {
      if (collector != null) {
        collector.release();
      }
      collector = null;
    }
  }

  private LocalCollector(Path journal, String command) throws IOException {
    this.journal = journal;
    process =
        new ProcessBuilder(command, "collect", journal.toString(), "tcp://127.0.0.1:*")
            .redirectErrorStream(true)
            .start();
    BufferedReader messages =
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    endpoint = readEndpoint(messages);
    Runtime.getRuntime().addShutdownHook(stopOnExit);
    Thread echo = new Thread(() -> echo(messages), "Headwater: the collector's messages");
    echo.setDaemon(true);
    echo.start();
  }

  private static String readEndpoint(BufferedReader messages) throws IOException {
    StringJoiner said = new StringJoiner("\n");
    for (String line = messages.readLine(); line != null; line = messages.readLine()) {
      Matcher ready = READY.matcher(line);
      if (ready.find()) {
        return ready.group(1);
      }
      said.add(line);
    }
    throw new IOException(said.toString());
  }

  private static void echo(BufferedReader messages) {
    try (messages) {
      messages.lines().forEach(System.err::println);
    } catch (IOException | UncheckedIOException e) {
      System.err.println("headwater: the collector's messages end early: " + e);
    }
  }

  /** Starts one unless the journal has one. */
  static String endpointFor(Settings settings) {
    Path journal = Path.of(settings.journal).toAbsolutePath().normalize();
    synchronized (RUNNING) {
      try {
        if (!RUNNING.containsKey(journal)) {
          RUNNING.put(journal, new LocalCollector(journal, settings.command));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(
            "Headwater cannot start `"
                + settings.command
                + " collect`. Is it on the PATH, or named by headwater.command? "
                + e.getMessage(),
            e);
      }
      OF_LAST_GRAPH.set(RUNNING.get(journal));
      return RUNNING.get(journal).endpoint;
    }
  }

  /** For the job that this thread has just submitted, which is null if that failed. */
  public static Use useUntilEndOf(JobClient job) {
    Use use = new Use();
    use.collector = OF_LAST_GRAPH.get();
    OF_LAST_GRAPH.remove();
    if (use.collector == null) {
      return use;
    }
    synchronized (RUNNING) {
      use.collector.jobs++;
    }
    if (job == null) {
      use.end();
    } else {
      job.getJobExecutionResult().whenComplete((result, failure) -> use.end());
    }
    return use;
  }

  private void release() {
    synchronized (RUNNING) {
      if (--jobs == 0) {
        RUNNING.remove(journal);
        stop();
        ShutdownHookUtil.removeShutdownHook(
            stopOnExit, "Headwater", LoggerFactory.getLogger(LocalCollector.class));
      }
    }
  }

  private void stop() {
    process.toHandle().destroy();
    process.onExit().join();
  }
}
