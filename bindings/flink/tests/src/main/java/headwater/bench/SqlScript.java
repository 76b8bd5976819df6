package headwater.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.StringJoiner;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;

/**
 * Runs a file of SQL that ends in a SELECT, in plain Flink. Its arguments are that file and one for
 * the results. It prints the CPU seconds from the job's submission to its end, which leaves out
 * starting the JVM and planning.
 */
public final class SqlScript {
  private SqlScript() {}

  public static void main(String[] arguments) throws Exception {
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("rest.bind-address", "127.0.0.1");
    config.setString("jobmanager.bind-host", "127.0.0.1");
    config.setString("pipeline.object-reuse", "true");
    config.setString("table.local-time-zone", "UTC");
    TableEnvironment tables = TableEnvironment.create(config);

    TableResult result = null;
    for (String statement : Files.readString(Path.of(arguments[0])).strip().split(";")) {
      result = tables.executeSql(statement);
    }
    double submitted = cpuSeconds();
    try (CloseableIterator<Row> rows = result.collect();
        PrintWriter out = new PrintWriter(arguments[1])) {
      rows.forEachRemaining(row -> out.println(cellsOf(row)));
    }
    System.out.println(cpuSeconds() - submitted);
  }

  /** Joined by commas, with times in Unix seconds. */
  private static String cellsOf(Row row) {
    if (row.getKind() != RowKind.INSERT) {
      throw new IllegalStateException("The query revises its results: " + row);
    }
    StringJoiner cells = new StringJoiner(",");
    for (int at = 0; at < row.getArity(); at++) {
      Object cell = row.getField(at);
      cells.add(
          String.valueOf(
              cell instanceof LocalDateTime time ? time.toEpochSecond(ZoneOffset.UTC) : cell));
    }
    return cells.toString();
  }

  private static double cpuSeconds() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getProcessCpuTime()
        / 1e9;
  }
}
