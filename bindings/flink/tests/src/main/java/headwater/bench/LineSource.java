package headwater.bench;

import headwater.jobs.OldSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file of the benchmark suite line by line, as the Flink jobs in the literature do. */
final class LineSource<T> extends OldSource<T> {
  /** Makes a record of a line's fields. */
  interface Parser<T> extends Serializable {
    T parse(String[] fields);
  }

  private final String file;
  private final Parser<T> parser;

  LineSource(String file, Parser<T> parser) {
    this.file = file;
    this.parser = parser;
  }

  @Override
  public void run(SourceContext<T> context) throws IOException {
    try (BufferedReader lines = Files.newBufferedReader(Path.of(file))) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        T record = parser.parse(line.split(","));
        synchronized (context.getCheckpointLock()) {
          context.collect(record);
        }
      }
    }
  }

  @Override
  public void cancel() {}
}
