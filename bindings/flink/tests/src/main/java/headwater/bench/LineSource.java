package headwater.bench;

import headwater.jobs.OldSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file of the benchmark suite line by line, as the Flink jobs in the literature do. */
final class LineSource<T> extends OldSource<T> {
  /** Makes a record of a line's fields, with its time so many seconds later. */
  interface Parser<T> extends Serializable {
    T parse(String[] fields, long shift);
  }

  /** A file that is read several times over. Each pass is `seconds` later than the last. */
  record Replay(String file, long seconds, int passes) implements Serializable {}

  private final Replay replay;
  private final Parser<T> parser;

  LineSource(Replay replay, Parser<T> parser) {
    this.replay = replay;
    this.parser = parser;
  }

  @Override
  public void run(SourceContext<T> context) throws IOException {
    for (int pass = 0; pass < replay.passes(); pass++) {
      Benchmark.beginPass();
      read(context, pass * replay.seconds());
    }
  }

  private void read(SourceContext<T> context, long shift) throws IOException {
    try (BufferedReader lines = Files.newBufferedReader(Path.of(replay.file()))) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        T record = parser.parse(line.split(","), shift);
        synchronized (context.getCheckpointLock()) {
          context.collect(record);
        }
      }
    }
  }

  @Override
  public void cancel() {}
}
