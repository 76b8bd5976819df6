import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.ExceptionUtils;

/**
 * Runs each SQL file that a line of standard input names, and answers with a line: "done", or what
 * went wrong. The rows of a bare query go to out/result.
 */
final class RunJobs {
  private RunJobs() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    // Flink logs to standard output.
    PrintStream answers = System.out;
    System.setOut(System.err);
    var names = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String name = names.readLine(); name != null; name = names.readLine()) {
      try {
        run(Files.readString(Path.of(name)));
        answers.println("done");
      } catch (ExecutionException | RuntimeException | AssertionError failure) {
        answers.println(ExceptionUtils.stringifyException(failure).replace('\n', '\t'));
      }
    }
  }

  private static void run(String sql) throws ExecutionException, InterruptedException {
    var settings = new Configuration();
    settings.setString("parallelism.default", "1");
    settings.setString("table.local-time-zone", "UTC");
    TableEnvironment tables = TableEnvironment.create(settings);
    // A blank line ends a statement, so that a statement set stays whole.
    for (String statement : sql.strip().split(";\n\n+")) {
      if (statement.startsWith("SET ")) {
        String[] quoted = statement.split("'");
        tables.getConfig().set(quoted[1], quoted[3]);
      } else if (statement.startsWith("SELECT") || statement.startsWith("WITH")) {
        var result = TableDescriptor.forConnector("filesystem").option("path", "out/result");
        result.format("json").option("json.encode.decimal-as-plain-number", "true");
        tables.sqlQuery(statement).executeInsert(result.build()).await();
      } else {
        tables.executeSql(statement).await();
      }
    }
  }
}
