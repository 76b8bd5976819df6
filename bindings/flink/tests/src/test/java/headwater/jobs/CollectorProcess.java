package headwater.jobs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A `headwater collect` of the test's own, on loopback. */
final class CollectorProcess implements AutoCloseable {
  final String endpoint;
  private final List<String> command = new ArrayList<>();
  private final Path messages;
  private Process process;

  /** It does not run until it is started. */
  CollectorProcess(Path journal, String... flags) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      endpoint = "tcp://127.0.0.1:" + free.getLocalPort();
    }
    messages = journal.resolveSibling("collector.log");
    command.addAll(List.of(Journal.COMMAND, "collect", journal.toString(), endpoint));
    command.addAll(List.of(flags));
  }

  CollectorProcess start() throws IOException {
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(messages.toFile()))
            .start();
    return this;
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  String messages() throws IOException {
    return Files.exists(messages) ? Files.readString(messages) : "";
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroy();
      process.onExit().join();
    }
  }
}
