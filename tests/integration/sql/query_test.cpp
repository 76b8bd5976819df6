#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/support/query.hpp"

namespace headwater::test {
namespace {

using Table = std::vector<std::vector<Value>>;

const Table& few_rows() {
  static const Table rows{{at(1), "a", 10}, {at(2), "b", 0},  {at(4), "a", 30},
                          {at(11), "a", 5}, {at(12), "b", 7}, {at(25), "c", Value()}};
  return rows;
}

// Pushes one row at a time. Gives the results in order of their text, then any rejections.
Lines run(std::string_view select, const Table& rows = few_rows(), int lateness = 0) {
  Query query(fmt::format(
      "CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts', lateness = '{}s');"
      "CREATE TABLE l (k TEXT, region TEXT); {}",
      lateness, select));
  query.push(query.source("l"), {{"a", "north"}, {"b", "north"}});
  query->close_source(query.source("l"));
  for (const auto& row : rows) query.push(query.source(), {row});
  Lines lines = query.finish();
  std::sort(lines.begin(), lines.end());
  for (const std::string& rejection : query.rejected()) lines.push_back(rejection);
  return lines;
}

TEST(Query, GroupsByColumnsExpressionsAliasesAndPlaces) {
  for (const char* keys : {"upper(k), window_end", "name, 2", "1, window_time, window_start"}) {
    EXPECT_EQ(run(fmt::format("SELECT upper(k) AS name, window_start, count(*) + 1 "
                              "FROM TUMBLE(t, ts, '20 seconds') GROUP BY {}",
                              keys)),
              (Lines{"A,0,4", "B,0,3", "C,20,2"}));
  }
}

TEST(Query, Aggregates) {
  EXPECT_EQ(run("SELECT first(v), last_value(v), variance(v), stddev_pop(v), bool_and(v > 10), "
                "bool_or(v > 10), avg(extract(epoch FROM ts - window_start)), max(k) "
                "FROM TUMBLE(t, ts, '10s') WHERE k = 'a' AND ts < to_timestamp(10) "
                "GROUP BY window_end"),
            Lines{"10,30,200,10,false,true,2.5,a"});
}

TEST(Query, FilterKeepsAnArgumentFromFailing) {
  EXPECT_EQ(run("SELECT sum(60 / v) FILTER (WHERE v <> 0) FROM TUMBLE(t, ts, '1 min') "
                "GROUP BY window_start"),
            Lines{"28"});
}

TEST(Query, WhereMayTestTheColumnsOfAHop) {
  EXPECT_EQ(run("SELECT window_start, count(*) FROM HOP(t, ts, '10s', '20s') "
                "WHERE window_start >= to_timestamp(0) AND v > 0 GROUP BY window_start"),
            (Lines{"0,4", "10,2"}));
}

TEST(Query, WindowsReadSubqueries) {
  EXPECT_EQ(run("WITH big (t0) AS (SELECT ts FROM t WHERE v > 5), unread AS (SELECT 1 / v FROM t) "
                "SELECT count(*) FROM SESSION((SELECT * FROM big), t0, '5s') GROUP BY window_end"),
            (Lines{"1", "2"}));
}

TEST(Query, EverySpellingOfABoundPairsTheSameRows) {
  for (const char* from :
       {"t a JOIN t b ON a.k = b.k AND b.ts > a.ts AND b.ts < a.ts + INTERVAL '10 seconds'",
        "t a JOIN t b ON b.k = a.k AND a.ts BETWEEN b.ts - '9s' AND b.ts - '1 us'",
        "t a JOIN t b ON a.k = b.k AND b.ts - a.ts BETWEEN INTERVAL '1s' AND INTERVAL '7s'",
        "t a JOIN t b USING (k) WHERE a.ts - b.ts < '0s' AND b.ts - '5s' < INTERVAL '5s' + a.ts",
        "t a, t b, l WHERE l.k = a.k AND a.k || '' = b.k AND a.ts < b.ts AND a.ts + '9s' >= b.ts",
        "l CROSS JOIN t a, t b WHERE l.k = a.k AND l.k = b.k AND a.ts < b.ts AND b.ts <= a.ts + "
        "'7s'",
        "t a JOIN t b USING (k) WHERE b.ts BETWEEN a.ts + '1s' AND a.ts + '1h' AND b.ts < a.ts + "
        "'8s'"}) {
    EXPECT_EQ(run(fmt::format("SELECT a.ts, b.ts AS next FROM {}", from)), (Lines{"1,4", "4,11"}))
        << from;
  }
}

TEST(Query, LeftJoinsTellOnFromWhere) {
  EXPECT_EQ(run("SELECT ts, region FROM t LEFT JOIN l ON t.k = l.k AND v > 7 AND l.k <> 'b' "
                "WHERE ts < to_timestamp(12)"),
            (Lines{"1,north", "11,NULL", "2,NULL", "4,north"}));
  EXPECT_EQ(run("SELECT * FROM t LEFT JOIN l USING (k) WHERE region IS NULL"),
            Lines{"c,25,NULL,NULL"});
  EXPECT_EQ(run("SELECT coalesce(l.k, '?') FROM t LEFT JOIN l ON t.k = coalesce(l.k, '?') "
                "WHERE v IS NULL"),
            Lines{"?"});
}

TEST(Query, ARowWithNoPartnerCannotFailInWhere) {
  EXPECT_EQ(run("SELECT ts FROM t JOIN l ON t.k = l.k AND l.k = 'a' WHERE 30 / v > 3"),
            Lines{"11"});
}

TEST(Query, AWindowAppliesAfterItsJoin) {
  EXPECT_EQ(run("SELECT region, window_end, sum(v) FROM l JOIN HOP(t, ts, '10s', '20s') w "
                "ON w.k = l.k GROUP BY window_end, l.region"),
            (Lines{"north,10,40", "north,20,52", "north,30,12"}));
}

TEST(Query, WindowJoins) {
  for (const char* edge : {"window_start", "window_end", "window_time"}) {
    EXPECT_EQ(run(fmt::format("SELECT a.v, b.v AS w, b.window_end FROM TUMBLE(t, ts, '10s') a JOIN "
                              "TUMBLE(t, ts, '10s') b ON a.{0} = b.{0} AND a.k < b.k",
                              edge)),
              (Lines{"10,0,10", "30,0,10", "5,7,20"}));
    EXPECT_EQ(run(fmt::format("CREATE VIEW s AS SELECT k, {0}, sum(v) FROM TUMBLE(t, ts, '10s') "
                              "GROUP BY k, {0}; SELECT a.sum - b.sum FROM s a JOIN s b USING ({0}) "
                              "WHERE a.k = 'a' AND b.k = 'b'",
                              edge)),
              (Lines{"-2", "40"}));
  }
}

TEST(Query, AWindowJoinMayBeGroupedByBothWindows) {
  EXPECT_EQ(run("SELECT a.window_end, count(*) FROM TUMBLE(t, ts, '10s') a LEFT JOIN "
                "TUMBLE(t, ts, '10s') b ON a.window_start = b.window_start AND b.k = 'a' "
                "GROUP BY b.window_start, a.window_start"),
            (Lines{"10,6", "20,2", "30,1"}));
}

TEST(Query, Lag) {
  EXPECT_EQ(run("SELECT v, lag(v, 1, -1) OVER w, lag(k) OVER (ORDER BY ts ASC) AS before FROM t "
                "WHERE k <> 'c' WINDOW p AS (PARTITION BY k), w AS (p ORDER BY ts)"),
            (Lines{"0,-1,a", "10,-1,NULL", "30,10,b", "5,30,a", "7,0,a"}));
  EXPECT_EQ(run("SELECT window_end, count(*) - lag(count(*)) OVER (ORDER BY window_start) "
                "FROM TUMBLE(t, ts, '10s') GROUP BY window_end"),
            (Lines{"10,NULL", "20,-1", "30,-1"}));
  EXPECT_EQ(run("SELECT ts FROM (SELECT ts, ts - lag(ts) OVER (ORDER BY ts) AS gap FROM t) g "
                "WHERE gap > INTERVAL '5 seconds'"),
            (Lines{"11", "25"}));
}

TEST(Query, ALagsDefaultDoesNotReplaceANull) {
  EXPECT_EQ(run("SELECT lag(v, 1, 9) OVER (ORDER BY ts) FROM t",
                {{at(1), "a", Value()}, {at(2), "a", 1}}),
            (Lines{"9", "NULL"}));
}

TEST(Query, UnionsAgreeOnTypes) {
  EXPECT_EQ(run("SELECT NULL, v FROM t WHERE v = 5 UNION ALL SELECT ts, v / 2.0 FROM t WHERE v = 7 "
                "UNION ALL SELECT window_end, count(*) FROM TUMBLE(t, ts, '1m') GROUP BY 1"),
            (Lines{"12,3.5", "60,6", "NULL,5"}));
}

// With lateness beyond the last row, nothing closes early, whatever the planner says of lags.
TEST(Query, LaggingTimeColumnsLoseNoRows) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  Table rows;
  for (int time = 0; time < 300; time += static_cast<int>(random() % 4)) {
    rows.push_back({at(time), random() % 2 == 0 ? "a" : "b", static_cast<int>(random() % 10)});
  }
  const std::string views =
      "WITH h AS (SELECT k, window_start s, window_end e FROM HOP(t, ts, '7s', '20s') GROUP BY 1, "
      "2) ";
  for (const char* times :
       {"SELECT s FROM h", "SELECT e FROM h", "SELECT s FROM h UNION ALL SELECT ts FROM t",
        "SELECT window_start FROM TUMBLE(t, ts, '17s')",
        "SELECT ts FROM TUMBLE(t, ts, '17s') GROUP BY ts, window_end",
        "SELECT a.ts FROM t a JOIN t b ON b.ts BETWEEN a.ts + '5s' AND a.ts + '15s'",
        "SELECT b.ts FROM t a JOIN t b ON b.ts BETWEEN a.ts - '15s' AND a.ts + '2s'",
        "SELECT a.ts FROM t a LEFT JOIN t b ON b.v = 20 AND b.ts BETWEEN a.ts AND a.ts + '12s'",
        "SELECT ts FROM t JOIN h ON ts = s", "SELECT s FROM t JOIN h ON ts - '9s' = e",
        "SELECT s FROM h LEFT JOIN t ON ts BETWEEN e AND e + '11s' AND v = 0",
        "SELECT a.ts FROM TUMBLE(t, ts, '19s') a JOIN TUMBLE(t, ts, '19s') b USING (window_end)",
        "SELECT a.ts FROM t a JOIN t b ON b.ts = a.ts + '8s' JOIN t c ON c.ts = b.ts + '8s'"}) {
    const std::string select = fmt::format(
        "{}, u (x) AS ({}) SELECT window_end, count(*) FROM TUMBLE(u, x, '3s') GROUP BY 1", views,
        times);
    const Lines patient = run(select, rows, 1000);
    EXPECT_GT(patient.size(), 5U) << times;
    EXPECT_EQ(run(select, rows), patient) << times;
  }
}

}  // namespace
}  // namespace headwater::test
