#include <gtest/gtest.h>

#include "tests/support/query.hpp"

// Watermarks, partitions, clocks, and the rows that a table turns away.
namespace headwater::test {
namespace {

using namespace std::chrono_literals;

std::string counts(const std::string& options = "") {
  return "CREATE TABLE t (ts TIMESTAMP) WITH (event_time = 'ts'" + options +
         "); SELECT window_start, count(*) FROM TUMBLE(t, ts, INTERVAL '10 seconds') "
         "GROUP BY window_start";
}

// Gives the rows in every way of cutting them into batches, and expects the same of each.
void expect_for_every_batching(const std::string& sql, const std::vector<double>& times,
                               const Lines& results, const Lines& rejected) {
  for (std::size_t cuts = 0; cuts < std::size_t{1} << (times.size() - 1); ++cuts) {
    Query query(sql);
    query->set_clock(at(100));
    std::vector<std::vector<Value>> batch;
    for (std::size_t i = 0; i < times.size(); ++i) {
      batch.push_back({at(times[i])});
      if ((cuts >> i & 1) != 0 || i + 1 == times.size()) {
        query.push(query.source(), std::exchange(batch, {}));
      }
    }
    query->finish();
    EXPECT_EQ(query.explained(), results) << "cuts " << cuts;
    EXPECT_EQ(query.rejected(), rejected) << "cuts " << cuts;
  }
}

TEST(Future, ARowFromTomorrowHarmsNoOther) {
  expect_for_every_batching(counts(), {1, 86500, 2, 11}, {"0,2 <- t:1 t:3", "10,1 <- t:4"},
                            {"future t:2"});
  expect_for_every_batching(counts(), {86500, 1, 2, 11}, {"0,2 <- t:2 t:3", "10,1 <- t:4"},
                            {"future t:1"});
}

TEST(Future, StartsJustPastMaxFuture) {
  expect_for_every_batching(counts(), {400.000001, 400}, {"400,1 <- t:2"}, {"future t:1"});
  expect_for_every_batching(counts(", max_future = 'off'"), {86500}, {"86500,1 <- t:1"}, {});
}

std::string jumps() { return counts(", max_jump = '20 seconds'"); }

TEST(Jump, ALoneOneIsRejected) {
  expect_for_every_batching(jumps(), {1, 90, 2, 11}, {"0,2 <- t:1 t:3", "10,1 <- t:4"},
                            {"future t:2"});
  expect_for_every_batching(jumps(), {90, 1, 2, 11}, {"0,2 <- t:2 t:3", "10,1 <- t:4"},
                            {"future t:1"});
  expect_for_every_batching(jumps(), {1, 300, 90, 2}, {"0,2 <- t:1 t:4"},
                            {"future t:2", "future t:3"});
}

TEST(Jump, AfterARealGapNoRowIsLost) {
  expect_for_every_batching(jumps(), {1, 90, 91, 200, 300},
                            {"0,1 <- t:1", "90,2 <- t:2 t:3", "200,1 <- t:4", "300,1 <- t:5"}, {});
  // A row that is rejected anyway does not decide.
  expect_for_every_batching(jumps(), {5, 6, 90, 1, 91}, {"0,2 <- t:1 t:2", "90,2 <- t:3 t:5"},
                            {"late t:4"});
}

TEST(Jump, WaitsInACheckpoint) {
  Query before(jumps());
  before.push(before.source(), {{at(1)}, {at(2)}, {at(90)}});
  const Checkpoint checkpoint = *before->save();
  for (const bool is_lone : {true, false}) {
    Query after(jumps());
    after->restore(checkpoint.bytes());
    after.push({at(is_lone ? 3 : 91)});
    EXPECT_EQ(after.finish(), is_lone ? Lines{"0,3"} : (Lines{"0,2", "90,2"}));
  }
}

TEST(Late, EqualTimesAreNotLate) {
  expect_for_every_batching(counts(), {5, 5, 5}, {"0,3 <- t:1 t:2 t:3"}, {});
}

TEST(Late, IsJudgedRowByRowWhateverTheBatches) {
  expect_for_every_batching(counts(", lateness = '3 seconds'"), {12, 9, 8.5, 13, 9, 10},
                            {"0,1 <- t:2", "10,3 <- t:1 t:4 t:6"}, {"late t:3", "late t:5"});
}

TEST(Late, SaysWhatWouldHaveTakenTheRow) {
  Query query(counts(", lateness = '3 seconds'"));
  query.push(query.source(), {{at(1)}, {at(20)}, {at(19)}, {at(12)}});
  const auto rejections = query->pull_rejections();
  ASSERT_EQ(rejections.size(), 1U);
  EXPECT_EQ(Duration(rejections[0].lateness), 8s);
  EXPECT_EQ(to_string(rejections[0].moved_by), "t:2");
  EXPECT_EQ(query->stat("t", HEADWATER_ROWS_IN), 4);
  EXPECT_EQ(query->stat("t", HEADWATER_ROWS_OUT), 3);
  EXPECT_EQ(query->stat("t", HEADWATER_ROWS_REJECTED), 1);
}

TEST(Malformed, RowsAreNumberedAndHandedBack) {
  Query query("CREATE TABLE t (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts'); SELECT s FROM t");
  const std::string huge((std::size_t{16} << 20) + 1, 'x');
  query.push(query.source(), {{std::nullopt, "a"},
                              {at(1), "\xc3"},  // with the next, it would be a character
                              {at(1), "\xab"},
                              {Time::min() + 1us, "b"},
                              {at(2), huge},
                              {at(2), "ë"}});
  query->push_malformed(query.source(), "unreadable");
  query->push(query.source(), {at(3), std::nullopt});
  EXPECT_EQ(query.explained(), (Lines{"ë <- t:6", "NULL <- t:8"}));
  EXPECT_EQ(query.rejected(), (Lines{"malformed t:1", "malformed t:2", "malformed t:3",
                                     "malformed t:4", "malformed t:5", "malformed t:7"}));
}

TEST(Silence, ClosingAdvancingAndIdlingEachGiveTheWindowOnce) {
  const std::function<void(Query&)> ways[] = {
      [](Query& query) { query->close_source(query.source()); },
      [](Query& query) { query->advance(query.source(), at(10)); },
      [](Query& query) {
        query->set_clock(at(109));
        query->poll();
      },
  };
  for (const auto& way : ways) {
    Query query(counts(", idle_timeout = '2 seconds'"));
    query->set_clock(at(100));
    query.push({at(1)});
    EXPECT_EQ(query->poll(), 2s);
    query->advance(query.source(), at(1));
    EXPECT_EQ(query.results(), Lines{});
    way(query);
    EXPECT_EQ(query.results(), Lines{"0,1"});
    EXPECT_EQ(query.finish(), Lines{});
  }
}

TEST(Silence, TimeMovesAtThePaceOfTheClock) {
  Query query(counts(", idle_timeout = '2 seconds'"));
  query->set_clock(at(100));
  query.push({at(1)});
  for (const double now : {100.0, 101.9, 103.0, 105.0}) {
    query->set_clock(at(now));
    query->poll();
    EXPECT_EQ(Time(Duration(query->stat("t", HEADWATER_WATERMARK))), at(now < 102 ? 1 : now - 99));
  }
  query.push(query.source(), {{at(5)}, {at(7)}});
  EXPECT_EQ(query.rejected(), Lines{"late t:2"});
  EXPECT_EQ(query.finish(), Lines{"0,2"});
}

TEST(Silence, ASlowConsumerMakesNoRowLate) {
  Query query(counts(", idle_timeout = '2 seconds'"));
  const Source held_up = query.source("t", 1);
  for (int row = 1; row <= 5; ++row) {
    query.push({at(row)});
    query.push(held_up, {});
    query->set_clock(at(1000 * row));
    query->poll();
  }
  query.push(held_up, {{at(0)}});
  EXPECT_EQ(query.rejected(), Lines{});
  EXPECT_EQ(query.finish(), Lines{"0,6"});
}

TEST(Silence, ATableThatNeverSpeaksFollowsTheOthers) {
  Query query(
      "CREATE TABLE t (ts TIMESTAMP) WITH (event_time = 'ts');"
      "CREATE TABLE quiet (ts TIMESTAMP) WITH (event_time = 'ts', idle_timeout = '1 second');"
      "CREATE VIEW two AS SELECT ts FROM t UNION ALL SELECT ts FROM quiet;"
      "SELECT count(*) FROM TUMBLE(two, ts, INTERVAL '10 seconds') GROUP BY window_start");
  query->set_clock(at(1000));
  query.source("quiet");
  query.push(query.source(), {{at(1)}, {at(11)}});
  query->poll();
  EXPECT_EQ(query.results(), Lines{});
  query->set_clock(at(1001));
  query->poll();
  EXPECT_EQ(query.results(), Lines{"1"});
  query.push(query.source("quiet"), {{at(12)}});
  EXPECT_EQ(query.finish(), Lines{"2"});
}

TEST(Silence, ATableThatNeverSpeaksGoesOnFromWhereTheOthersEnded) {
  Query query(
      "CREATE TABLE t (ts TIMESTAMP) WITH (event_time = 'ts');"
      "CREATE TABLE quiet (ts TIMESTAMP) WITH (event_time = 'ts', idle_timeout = '1 second');"
      "SELECT t.ts FROM t LEFT JOIN quiet q ON q.ts BETWEEN t.ts AND t.ts + INTERVAL '5 seconds'");
  query.source("quiet");
  query.push(query.source(), {{at(1)}, {at(20)}});
  query->close_source(query.source());
  for (const auto& [now, due] : {std::pair(1000, Lines{}), {1001, {"1"}}, {1006, {"20"}}}) {
    query->set_clock(at(now));
    query->poll();
    EXPECT_EQ(query.results(), due) << now;
  }
}

TEST(Partitions, TheSlowestHoldsTimeBackUntilItIdles) {
  Query query(counts());
  const Source fast = query.source("t", 0);
  const Source slow = query.source("t", 7);
  query.push(fast, {{at(1)}, {at(25)}});
  EXPECT_EQ(query->stat("t", HEADWATER_WATERMARK), HEADWATER_NO_TIME);
  query.push(slow, {{at(2)}});
  EXPECT_EQ(query->stat("t", HEADWATER_LAGGING_PARTITION), 7);
  EXPECT_EQ(query.results(), Lines{});
  query->idle(slow);
  EXPECT_EQ(query.explained(), Lines{"0,2 <- t:1 t.7:1"});

  // The table's watermark never goes back for it.
  query.push(slow, {{at(3)}, {at(26)}});
  const auto rejections = query->pull_rejections();
  ASSERT_EQ(rejections.size(), 1U);
  EXPECT_EQ(to_string(rejections[0].moved_by), "t:2");
  query->close_source(fast);
  EXPECT_EQ(query.results(), Lines{});
  query->close_source(slow);
  EXPECT_EQ(query.explained(), Lines{"20,2 <- t:2 t.7:3"});
}

TEST(Numbers, MayBeTheCallers) {
  Query query(counts(), {}, true);
  const std::int64_t times[] = {1, 2, 3};
  const std::uint64_t numbers[] = {UINT64_MAX, 0, 70};
  const headwater_column column{HEADWATER_TIMESTAMP, 0, times, nullptr, nullptr};
  EXPECT_EQ(query->push_batch(query.source(), {3, 1, &column, numbers}), 3U);
  query.push({at(1)});
  query->finish();
  EXPECT_EQ(query.explained(), Lines{"0,4 <- t:0 t:70 t:71 t:18446744073709551615"});
  EXPECT_EQ(query.feed().back(), "end");
}

TEST(FeedWatermark, FollowsEventsAtOnceAndElseATimer) {
  Query query(counts(), {}, true);
  query->set_clock(at(100));
  query.push({at(1)});
  EXPECT_EQ(query.feed(), Lines{"watermark 1"});
  query.push({at(2)});
  EXPECT_EQ(query.feed(), Lines{});
  const Duration wait = query->poll();
  EXPECT_GT(wait, 0ms);
  EXPECT_LE(wait, 100ms);
  query->set_clock(at(100) + wait);
  EXPECT_EQ(query->poll(), kForever);
  EXPECT_EQ(query.feed(), Lines{"watermark 2"});
  query.push({at(0)});
  EXPECT_EQ(query.feed(), (Lines{"rejected t 1", "watermark 2"}));
  query.push({at(10)});
  EXPECT_EQ(query.feed(), (Lines{"input t:1", "input t:2", "result result:1 <- t:1 t:2",
                                 "expired t:1", "expired t:2", "watermark 10"}));
  query->finish();
  EXPECT_EQ(query.feed(), (Lines{"input t:4", "result result:2 <- t:4", "expired t:4", "end"}));
}

}  // namespace
}  // namespace headwater::test
