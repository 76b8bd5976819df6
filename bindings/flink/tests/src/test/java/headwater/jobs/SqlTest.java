package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Flink SQL's operators in one job. Each query gathers its true inputs in a column. */
class SqlTest {
  private static final String TUMBLE =
      "TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '5' SECOND))";
  private static final String SUMS = "SELECT key, SUM(amount) amount, LISTAGG(inputs) inputs FROM ";
  private static final String PAIRS =
      "SELECT e.key, e.amount + COALESCE(o.amount, 0) amount, CONCAT_WS(',', e.inputs, o.inputs)"
          + " inputs FROM ";
  private static final String RANKED =
      "SELECT key, %s amount, inputs FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY"
          + " %s) place FROM %s) WHERE place %s";
  private static final String BY_WINDOW = " GROUP BY key, window_start, window_end";

  private static final Map<String, String> QUERIES = new TreeMap<>();

  static {
    String windows = TUMBLE.formatted("events");
    QUERIES.put("filtered", "SELECT key, amount, inputs FROM events WHERE MOD(id, 7) = 0");
    QUERIES.put("totals", SUMS + "events GROUP BY key");
    QUERIES.put("tumble", SUMS + windows + BY_WINDOW);
    QUERIES.put(
        "hop",
        SUMS
            + "TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '6' SECOND))"
            + BY_WINDOW);
    QUERIES.put(
        "cumulate",
        SUMS
            + "TABLE(CUMULATE(TABLE events, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '8'"
            + " SECOND))"
            + BY_WINDOW);
    QUERIES.put(
        "session",
        SUMS
            + "TABLE(SESSION(TABLE events PARTITION BY key, DESCRIPTOR(ts), INTERVAL '1' SECOND))"
            + BY_WINDOW);
    QUERIES.put(
        "group_hop",
        SUMS + "events GROUP BY key, HOP(ts, INTERVAL '2' SECOND, INTERVAL '6' SECOND)");
    QUERIES.put("group_session", SUMS + "events GROUP BY key, SESSION(ts, INTERVAL '1' SECOND)");
    QUERIES.put("inner_join", PAIRS + "events e JOIN others o ON e.amount = o.amount");
    QUERIES.put("left_join", PAIRS + "events e LEFT JOIN others o ON e.amount = o.amount");
    QUERIES.put(
        "interval_join",
        PAIRS
            + "events e LEFT JOIN others o ON e.key = o.key AND o.ts BETWEEN e.ts - INTERVAL '0.5'"
            + " SECOND AND e.ts");
    QUERIES.put(
        "window_join",
        PAIRS
            + "(SELECT * FROM %s) e JOIN (SELECT * FROM %s) o"
                .formatted(windows, TUMBLE.formatted("others"))
            + " ON e.key = o.key AND e.window_start = o.window_start AND e.window_end ="
            + " o.window_end AND e.amount > 3 * o.amount");
    QUERIES.put("first_rows", RANKED.formatted("amount", "amount / 10", "ts", "events", "= 1"));
    QUERIES.put("last_rows", RANKED.formatted("amount", "key", "ts DESC", "events", "= 1"));
    QUERIES.put("top_one", RANKED.formatted("amount", "key", "amount DESC", "events", "= 1"));
    QUERIES.put("top_three", RANKED.formatted("place", "key", "amount DESC, id", "events", "<= 3"));
    QUERIES.put(
        "window_top",
        RANKED.formatted("place", "window_start, window_end", "amount DESC, id", windows, "<= 2"));
    QUERIES.put(
        "window_last",
        RANKED.formatted("amount", "window_start, window_end, key", "ts DESC", windows, "= 1"));
    QUERIES.put(
        "pattern",
        """
        SELECT * FROM events MATCH_RECOGNIZE (PARTITION BY key ORDER BY ts
          MEASURES high.amount AS amount, low.inputs || ',' || high.inputs AS inputs
          PATTERN (low high) DEFINE low AS low.amount < 400, high AS high.amount > 600)\
        """);
  }

  private static Map<String, List<String>> plain;

  @BeforeAll
  static void runPlain(@TempDir Path folder) throws Exception {
    plain = Scenario.plainResults(folder, SqlTest::build);
  }

  @ParameterizedTest
  @MethodSource("headwater.jobs.Scenario#chosen")
  void explainsEveryKindExactly(Scenario scenario, @TempDir Path folder) throws Exception {
    Journal journal = scenario.run(folder, SqlTest::build);
    Map<String, List<String>> traced = KeptResults.take();

    for (String output : QUERIES.keySet()) {
      journal.assertExplained(output, "exact");
      Scenario.assertSameResults(journal, output, traced.get(output));
      assertThat(table(traced.get(output), output))
          .as(output)
          .isEqualTo(table(plain.get(output), output));
    }
    assertThat(journal.of("hop").get(0).views())
        .singleElement()
        .asString()
        .startsWith("GlobalWindowAggregate");
  }

  /** An outer join's changes depend on a race, but not the table that they add up to. */
  private static Object table(List<String> changes, String output) {
    if (!output.equals("left_join")) {
      return changes;
    }
    Map<String, Integer> counts = new TreeMap<>();
    changes.forEach(
        change -> counts.merge(change.substring(2), change.startsWith("+") ? 1 : -1, Integer::sum));
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  private static void build(StreamExecutionEnvironment env) {
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    Schema schema =
        Schema.newBuilder()
            .columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
            .watermark("ts", "SOURCE_WATERMARK()")
            .build();
    tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    tables.createTemporaryView("events", Jobs.events(env, Scenario.EVENTS), schema);
    tables.createTemporaryView("others", Jobs.others(env, Scenario.EVENTS), schema);
    QUERIES.forEach(
        (name, query) -> KeptResults.of(tables.toChangelogStream(tables.sqlQuery(query)), name));
  }
}
