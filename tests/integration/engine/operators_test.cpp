#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "tests/support/query.hpp"

namespace headwater::test {
namespace {

constexpr auto kNull = std::nullopt;

std::string over(const std::string& columns, const std::string& sql) {
  return "CREATE TABLE t (ts TIMESTAMP, " + columns +
         ") WITH (event_time = 'ts', max_future = 'off', lateness = '100 seconds');" + sql;
}

Lines explain(const std::string& sql, const std::vector<std::vector<Value>>& rows,
              const Options& options = {}) {
  Query query(sql, options);
  query.push(query.source(), rows);
  query->finish();
  Lines lines = query.explained();
  for (const std::string& line : query.rejected()) lines.push_back(line);
  return lines;
}

TEST(Windows, OverWindowsKeepTheirRowsInTheRightMinute) {
  for (const std::string column : {"window_time", "window_start"}) {
    EXPECT_EQ(
        explain(over("v BIGINT", "CREATE VIEW tens AS SELECT count(*) AS n, " + column +
                                     " AS at FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY 2;"
                                     "SELECT window_start, sum(n) FROM TUMBLE(tens, at, INTERVAL "
                                     "'1 minute') GROUP BY 1"),
                {{at(59), 0}, {at(60), 0}}),
        (Lines{"0,1 <- t:1", "60,1 <- t:2"}));
  }
}

TEST(Windows, HopHoldsARowInEveryWindowAroundIt) {
  for (const int slide : {300, 700, 1600, 2000}) {
    for (int time = -2100; time <= 2100; time += 100) {
      Lines expected;
      for (int start = -20 * slide; start <= time; start += slide) {
        if (time < start + 1600) expected.push_back(show(at(start / 1e3)) + " <- t:1");
      }
      const std::string sql = "SELECT window_start FROM HOP(t, ts, INTERVAL '" +
                              std::to_string(slide) + " ms', INTERVAL '1600 ms') GROUP BY 1";
      EXPECT_EQ(explain(over("v BIGINT", sql), {{at(time / 1e3), 0}}), expected) << time;
    }
  }
}

TEST(Windows, WithManyOverlapsHaveExactlyTheirRows) {
  // Row i has the value 2^i, so a sum shows which rows went into it.
  std::vector<std::vector<Value>> rows;
  for (int i = 0; i < 60; ++i) {
    if (i % 7 != 3 && i / 10 != 4) rows.push_back({at(i - 20), std::int64_t{1} << i});
  }
  for (const int size : {9, 16, 25, 37}) {
    Lines expected;
    for (int start = -20 - size; start < 40; ++start) {
      std::int64_t sum = 0;
      for (const auto& row : rows) {
        if (at(start) <= row[0].time() && row[0].time() < at(start + size)) sum += row[1].integer();
      }
      if (sum != 0) expected.push_back(std::to_string(start) + "," + std::to_string(sum));
    }
    Query query(
        "CREATE TABLE t (ts TIMESTAMP, v BIGINT) WITH (event_time = 'ts');"
        "SELECT window_start, sum(v) FROM HOP(t, ts, '1 s', '" +
        std::to_string(size) + " s') GROUP BY 1");
    for (const auto& row : rows) query.push(query.source(), {row});
    EXPECT_EQ(query.finish(), expected) << size;
  }
}

TEST(Windows, AreNotChangedByARowThatHasLeft) {
  const std::string sql = over("v DOUBLE PRECISION",
                               "SELECT sum(v), avg(v), stddev(v), max(v), min(v) FROM HOP(t, ts, "
                               "INTERVAL '1 second', INTERVAL '2 seconds') GROUP BY window_start");
  for (const double first : {1e17, -1e17, std::nan(""), HUGE_VAL}) {
    EXPECT_EQ(explain(sql, {{at(0), first}, {at(1), 1.0}, {at(2), 1.0}}).at(2),
              "2,1,0,1,1 <- t:2 t:3");
  }
}

TEST(Windows, FollowLocalDaysWhateverTheHostsZone) {
  const std::string sql =
      over("v BIGINT",
           "SELECT window_start, window_end FROM TUMBLE(t, ts, INTERVAL '1 day', "
           "time_zone => 'Europe/Berlin') GROUP BY window_start, window_end");
  const auto day = [](double start, double hours, const std::string& ids) {
    return show(at(start)) + "," + show(at(start + hours * 3600)) + " <- " + ids;
  };
  constexpr double kMarch29 = 1774738800;
  constexpr double kOctober25 = 1792879200;
  for (const char* zone : {"UTC", "Pacific/Auckland", "America/Los_Angeles"}) {
    setenv("TZ", zone, 1);
    tzset();
    EXPECT_EQ(explain(sql, {{at(kMarch29), 0},
                            {at(kMarch29 + 23 * 3600 - 1), 0},
                            {at(kOctober25), 0},
                            {at(kOctober25 + 25 * 3600 - 1), 0}}),
              (Lines{day(kMarch29, 23, "t:1 t:2"), day(kOctober25, 25, "t:3 t:4")}));
  }
}

TEST(Keys, AreComparedCellByCell) {
  EXPECT_EQ(explain(over("a TEXT, b TEXT",
                         "SELECT a, b FROM TUMBLE(t, ts, INTERVAL '10 seconds') "
                         "GROUP BY a, b, window_start"),
                    {{at(1), "ab", "c"},
                     {at(1), "a", "bc"},
                     {at(1), "", kNull},
                     {at(1), kNull, ""},
                     {at(1), "", ""},
                     {at(1), kNull, ""}}),
            (Lines{"ab,c <- t:1", "a,bc <- t:2", ",NULL <- t:3", "NULL, <- t:4 t:6", ", <- t:5"}));
}

TEST(Keys, TreatZerosAsOneAndNaNsAsOne) {
  EXPECT_EQ(explain(over("k DOUBLE PRECISION",
                         "SELECT k FROM TUMBLE(t, ts, INTERVAL '1 hour') GROUP BY k, window_start"),
                    {{at(1), 0.0},
                     {at(1), -0.0},
                     {at(1), std::nan("")},
                     {at(1), -std::nan("1")},
                     {at(1), kNull}}),
            (Lines{"0 <- t:1 t:2", "NaN <- t:3 t:4", "NULL <- t:5"}));
}

TEST(Aggregates, SkipNullsAndGoByEventTime) {
  const std::string calls =
      "SELECT count(*) n, count(v) known, count(DISTINCT v), sum(DISTINCT v) once, avg(v), "
      "var_pop(v), first(s), last(s), min(s), max(s), bool_and(v > 1), bool_or(v > 4), "
      "sum(10 / (v - 2)) FILTER (WHERE v <> 2) FROM ";
  for (const std::string window :
       {"TUMBLE(t, ts, INTERVAL '10 seconds')", "SESSION(t, ts, INTERVAL '10 seconds')"}) {
    EXPECT_EQ(explain(over("v BIGINT, s TEXT", calls + window + " GROUP BY window_end"),
                      {{at(5), 2, "m"},
                       {at(3), 2, "k"},
                       {at(5), 5, "b"},
                       {at(9), kNull, kNull},
                       {at(50), kNull, kNull}}),
              (Lines{"4,3,2,7,3,2,k,b,b,m,true,true,3 <- t:1 t:2 t:3 t:4",
                     "1,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL <- t:5"}));
  }
}

TEST(Aggregates, FailOnlyIfTheWholeSumOverflows) {
  EXPECT_EQ(
      explain(over("v BIGINT",
                   "SELECT sum(v) FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_end"),
              {{at(1), INT64_MAX}, {at(2), 5}, {at(3), -6}, {at(11), INT64_MAX}, {at(12), 1}}),
      (Lines{"9223372036854775806 <- t:1 t:2 t:3", "error t:4 t:5"}));
}

TEST(Sessions, MergeWhenARowBridgesThemAndEndAtTheGap) {
  EXPECT_EQ(explain(over("v BIGINT",
                         "SELECT window_start, window_end FROM SESSION(t, ts, INTERVAL "
                         "'10 seconds') GROUP BY window_start, window_end"),
                    {{at(0), 0}, {at(18), 0}, {at(9), 0}, {at(28), 0}}),
            (Lines{"0,28 <- t:1 t:2 t:3", "28,38 <- t:4"}));
}

TEST(Lag, KeepsEqualTimesInOrderOfArrival) {
  EXPECT_EQ(explain(over("v BIGINT", "SELECT v, lag(v) OVER (ORDER BY ts) FROM t"),
                    {{at(5), 1}, {at(2), 2}, {at(5), 3}, {at(2), 4}}),
            (Lines{"2,NULL <- t:2", "4,2 <- t:2 t:4", "1,4 <- t:1 t:4", "3,1 <- t:1 t:3"}));
}

TEST(Lag, EachWindowOfASelectAddsOnlyItsOwnPreviousRow) {
  const std::string sql =
      over("a BIGINT, b BIGINT, c BIGINT",
           "SELECT lag(ts) OVER (PARTITION BY a ORDER BY ts) x, lag(ts) OVER (PARTITION BY b + 1 "
           "ORDER BY ts) y, lag(ts) OVER (PARTITION BY c ORDER BY ts) z FROM t");
  Query query(sql);
  query.push(query.source(), {{at(1), 0, 0, 0}, {at(2), 0, 1, 1}, {at(3), 1, 1, 2}});
  query.push({at(200), 2, 2, 2});
  EXPECT_EQ(query.explained(),
            (Lines{"NULL,NULL,NULL <- t:1", "1,NULL,NULL <- t:1 t:2", "NULL,2,NULL <- t:2 t:3"}));
  Query restored(sql);
  restored->restore(query->save({})->bytes());
  restored.push({at(201), 0, 2, 1});
  restored->finish();
  EXPECT_EQ(restored.explained(), (Lines{"NULL,NULL,3 <- t:3 t:4", "2,200,2 <- t:2 t:4 t:5"}));
}

TEST(Lag, OfASubquerysLagKeepsThatOnesPreviousRow) {
  EXPECT_EQ(explain(over("v BIGINT",
                         "SELECT lag(p) OVER (ORDER BY ts) FROM "
                         "(SELECT ts, lag(v) OVER (ORDER BY ts) AS p FROM t) s"),
                    {{at(1), 1}, {at(2), 2}, {at(3), 3}})
                .back(),
            "1 <- t:1 t:2 t:3");
}

TEST(Lag, WithTwoWindowsLetsAnInputExpireOnceBothHaveMovedOn) {
  Query query(over("v BIGINT",
                   "SELECT lag(v) OVER (PARTITION BY v ORDER BY ts) x, "
                   "lag(v) OVER (ORDER BY ts) y FROM t"),
              {}, true);
  for (const double time : {1, 2, 200}) query.push({at(time), 0});
  const Lines feed = query.feed();
  EXPECT_EQ(std::ranges::count(feed, "expired t:1"), 1);
  EXPECT_EQ(std::ranges::count(feed, "expired t:2"), 0);
}

TEST(Lag, HoldsTimeBackForAColumnThatRunsAhead) {
  Query query(
      "CREATE TABLE t (ts TIMESTAMP, v BIGINT) WITH (event_time = 'ts');"
      "CREATE VIEW l AS SELECT ts, lag(v) OVER (ORDER BY window_end) FROM TUMBLE(t, ts, '10 s');"
      "SELECT window_start, count(*) FROM TUMBLE(l, ts, '15 s') GROUP BY window_start");
  for (const double time : {1, 11, 16, 21}) query.push({at(time), 0});
  EXPECT_EQ(query.finish(), (Lines{"0,2", "15,2"}));
}

TEST(Joins, FindARowsOwnWindowByItsStartAndEnd) {
  for (const std::string from : {"w JOIN t", "t JOIN w"}) {
    Lines lines = explain(over("v BIGINT",
                               "CREATE VIEW w AS SELECT window_start, window_end, sum(v) AS total "
                               "FROM TUMBLE(t, ts, '10 s') GROUP BY window_start;"
                               "SELECT v, total FROM " +
                                   from + " ON ts >= window_start AND ts < window_end"),
                          {{at(0), 1}, {at(9.999999), 2}, {at(10), 4}});
    std::sort(lines.begin(), lines.end());
    EXPECT_EQ(lines, (Lines{"1,3 <- t:1 t:2", "2,3 <- t:1 t:2", "4,4 <- t:3"})) << from;
  }
}

TEST(Joins, NullJoinsNothingButSurvivesALeftJoin) {
  const std::vector<std::vector<Value>> rows{{at(1), kNull}, {at(2), kNull}, {at(3), ""}};
  const auto join = [&](const std::string& kind) {
    return explain(over("k TEXT", "SELECT a.ts AS l, b.ts AS r FROM t a " + kind +
                                      " t b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL "
                                      "'5 seconds' AND a.ts + INTERVAL '5 seconds'"),
                   rows);
  };
  EXPECT_EQ(join("JOIN"), Lines{"3,3 <- t:3"});
  EXPECT_EQ(join("LEFT JOIN"), (Lines{"3,3 <- t:3", "1,NULL <- t:1", "2,NULL <- t:2"}));
}

TEST(Joins, WaitForLookupTablesAndHoldThemToTheEnd) {
  Query query(over("k BIGINT",
                   "CREATE TABLE names (k BIGINT, name TEXT);"
                   "SELECT name FROM t LEFT JOIN names ON names.k = t.k"),
              {}, true);
  EXPECT_EQ(error_of([&] { query.push({at(100), 1}); }).code(), HEADWATER_OUT_OF_ORDER);
  query.push(query.source("names"), {{1, "one"}, {2, "two"}});
  query->close_source(query.source("names"));
  query.push(query.source(), {{at(100), 1}, {at(100), 3}});
  EXPECT_EQ(query.feed(),
            (Lines{"input t:1", "input t:2", "input names:1", "result result:1 <- t:1 names:1",
                   "result result:2 <- t:2", "expired t:1", "expired t:2", "watermark 0"}));
  EXPECT_EQ(query.finish(), (Lines{"one", "NULL"}));
  EXPECT_EQ(query.feed(), (Lines{"expired names:1", "end"}));
}

TEST(Functions, RejectOnlyTheRowsThatTheyCannotTake) {
  Options options;
  options.scalar("half", [](std::int64_t v) {
    if (v % 2 != 0) throw std::runtime_error("odd");
    return v / 2;
  });
  options.aggregate("path", [](const std::vector<std::int64_t>& values) {
    if (values.size() < 2) throw std::runtime_error("too few");
    std::string path;
    for (const std::int64_t value : values) path += std::to_string(value);
    return path;
  });
  EXPECT_EQ(
      explain(over("v BIGINT",
                   "SELECT path(half(v)) FROM TUMBLE(t, ts, INTERVAL '10 seconds') "
                   "GROUP BY window_end"),
              {{at(3), 2}, {at(2), 3}, {at(1), 4}, {at(11), 6}, {at(21), 8}, {at(22), 8}}, options),
      (Lines{"21 <- t:1 t:3", "44 <- t:5 t:6", "error t:2", "error t:4"}));
}

}  // namespace
}  // namespace headwater::test
