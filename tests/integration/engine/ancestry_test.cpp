#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <thread>

#include "tests/support/query.hpp"

// The four rules of backward provenance, and the memory limit. Memory is the pipeline's own count,
// which does not depend on the machine.
namespace headwater::test {
namespace {

constexpr const char* kTable =
    "CREATE TABLE t (ts TIMESTAMP, k BIGINT) WITH (event_time = 'ts', max_future = 'off');";

struct Reading {
  double seconds;
  std::int64_t key;
};

// Pushes rows `first` up to `end`, `batch` at a time, and calls `between` after each push.
void push_rows(
    Query& query, std::int64_t first, std::int64_t end,
    const std::function<Reading(std::int64_t)>& row, const std::function<void()>& between = [] {},
    std::int64_t batch = 1000) {
  std::vector<std::int64_t> times;
  std::vector<std::int64_t> keys;
  while (first < end) {
    times.clear();
    keys.clear();
    for (std::int64_t i = first; i < std::min(first + batch, end); ++i) {
      times.push_back(static_cast<std::int64_t>(row(i).seconds * 1e6));
      keys.push_back(row(i).key);
    }
    const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, times.data(), nullptr, nullptr},
                                        {HEADWATER_BIGINT, 0, keys.data(), nullptr, nullptr}};
    first += query->push_batch(query.source(), {times.size(), 2, columns, nullptr});
    between();
  }
}

std::size_t count_results(Query& query) {
  std::size_t count = 0;
  while (const auto results = query->pull()) count += results->size();
  return count;
}

TEST(ConstantMetadata, ManyOverlapsCostARowNoMoreThanOne) {
  // All the windows close, and their results stay unpulled, so each must reach every row.
  const auto bytes_with = [](int overlaps) {
    Query query(std::string(kTable) +
                "SELECT count(*) FROM HOP(t, ts, INTERVAL '1 second', INTERVAL '" +
                std::to_string(overlaps) + " seconds') GROUP BY window_start");
    push_rows(query, 0, 50'000, [](auto) { return Reading{0, 0}; });
    const std::int64_t while_open = query.bytes_held();
    query->finish();
    const std::int64_t once_closed = query.bytes_held();
    EXPECT_EQ(query->pull()->size(), static_cast<std::size_t>(overlaps));
    EXPECT_EQ(query->why(overlaps - 1).inputs().size(), 50'000U);
    return std::pair(while_open, once_closed);
  };
  const auto one = bytes_with(1);
  const auto many = bytes_with(200);
  EXPECT_EQ(many.first, one.first);
  EXPECT_LT(many.second, one.second * 1.05);
}

TEST(ConstantMetadata, ARowCostsTheSameHoweverManyAncestorsItHas) {
  // A window's row is joined with 2,000 others, and each pair shares its ancestors.
  const auto bytes_of_pairs = [](std::int64_t ancestors) {
    Query query(std::string(kTable) +
                "CREATE VIEW w AS SELECT window_time FROM TUMBLE(t, ts, INTERVAL '1 second') "
                "WHERE k = 0 GROUP BY window_time;"
                "CREATE VIEW pairs AS SELECT t.k FROM w JOIN t ON t.ts BETWEEN w.window_time AND "
                "w.window_time + INTERVAL '1 second' WHERE t.k = 1");
    push_rows(query, 0, ancestors, [](auto) { return Reading{0, 0}; });
    push_rows(query, 0, 2000, [](auto) { return Reading{1, 1}; });
    query->finish();
    return query->stat("pairs", HEADWATER_BYTES_HELD);
  };
  EXPECT_GT(bytes_of_pairs(1), 0);
  EXPECT_LT(bytes_of_pairs(20'000), bytes_of_pairs(1) * 1.5);
}

TEST(MemoryFollowsCounts, RowsThatAFilterDropsAreNeverStored) {
  Query query(std::string(kTable) +
              "SELECT count(*) FROM TUMBLE(t, ts, INTERVAL '1 day') WHERE k < 0 "
              "GROUP BY window_start");
  push_rows(query, 0, 10'000, [](auto i) { return Reading{0, i}; });
  EXPECT_EQ(query->stat("t", HEADWATER_BYTES_HELD), 0);
  EXPECT_FALSE(query->oldest_input("t"));
}

TEST(MemoryFollowsCounts, AFewSurvivorsDoNotKeepTheirNeighbours) {
  // Every row is held for a second, and one in a thousand for a day, whatever the batch size.
  for (const std::int64_t batch : {1, 1000}) {
    Query query(std::string(kTable) +
                "CREATE VIEW rare AS SELECT window_time FROM TUMBLE(t, ts, INTERVAL '1 second') "
                "GROUP BY k, window_time HAVING k = 1;"
                "SELECT count(*) FROM TUMBLE(rare, window_time, INTERVAL '1 day') "
                "GROUP BY window_start");
    const auto row = [](auto i) { return Reading{i / 500.0, i % 1000 == 7 ? 1 : 0}; };
    push_rows(
        query, 0, 20'000, row, [] {}, batch);
    const std::int64_t before = query->stat("t", HEADWATER_BYTES_HELD);
    push_rows(
        query, 20'000, 220'000, row, [] {}, batch);
    // 100 bytes for each new survivor, and two segments for the second that is under way.
    EXPECT_LT(query->stat("t", HEADWATER_BYTES_HELD) - before, 200 * 100 + 60'000);
    EXPECT_EQ(to_string(query->oldest_input("t")->id), "t:8");
    EXPECT_EQ(to_string(query->oldest_input("result")->id), "t:8");

    query->finish();
    ASSERT_TRUE(query->pull());
    const Explanation why = query->why(0);
    ASSERT_EQ(why.inputs().size(), 220U);
    for (std::size_t i = 0; i < 220; ++i) {
      EXPECT_EQ(why.inputs()[i]->id.number, 1000 * i + 8);
      EXPECT_EQ(why.inputs()[i]["k"].integer(), 1);
    }
    EXPECT_FALSE(query->pull());
    EXPECT_EQ(query->stat("t", HEADWATER_BYTES_HELD), 0);
  }
}

TEST(MemoryFollowsCounts, KeysThatNeverRecurLeaveNothingBehind) {
  const std::string bound =
      " t b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1 second'";
  for (const std::string& sql :
       {"SELECT a.k FROM t a JOIN" + bound, "SELECT a.k FROM t a LEFT JOIN" + bound,
        std::string("SELECT k FROM SESSION(t, ts, INTERVAL '1 second') GROUP BY k, window_end"),
        std::string("SELECT k FROM TUMBLE(t, ts, INTERVAL '1 second') GROUP BY k, window_end")}) {
    Query query(std::string(kTable) + sql);
    std::int64_t peak = 0;
    std::size_t results = 0;
    const auto row = [](auto i) { return Reading{i / 1000.0, i}; };
    const auto measure = [&] {
      results += count_results(query);
      peak = std::max(peak, query.bytes_held());
    };
    push_rows(query, 0, 100'000, row, measure);
    const std::int64_t early_peak = peak;
    push_rows(query, 100'000, 1'000'000, row, measure);
    query->finish();
    measure();
    EXPECT_LT(peak, early_peak * 1.1) << sql;
    EXPECT_EQ(results, 1'000'000U) << sql;
  }
}

TEST(Explanations, OutliveTheirPipelineAndDelayNoExpiry) {
  std::optional<Query> query(
      std::in_place,
      "CREATE TABLE t (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts');"
      "CREATE VIEW kinds AS SELECT s, window_time FROM TUMBLE(t, ts, INTERVAL '10 seconds') "
      "GROUP BY s, window_time;"
      "SELECT count(*) FROM TUMBLE(kinds, window_time, INTERVAL '10 seconds') GROUP BY window_end",
      Options(), true);
  query->push(query->source(), {{at(1), "a"}, {at(2), "b"}, {at(3), "a"}, {at(10), "c"}});

  // Not even a result that is still to be pulled holds its inputs live.
  EXPECT_EQ(query->feed(),
            (Lines{"input t:1", "input t:2", "input t:3", "result result:1 <- t:1 t:2 t:3",
                   "expired t:1", "expired t:2", "expired t:3", "watermark 10"}));
  ASSERT_TRUE((*query)->pull());
  const Explanation why = (*query)->why(0);
  EXPECT_FALSE((*query)->pull());
  EXPECT_EQ(error_of([&] { (*query)->why(0); }).code(), HEADWATER_OUT_OF_ORDER);
  query.reset();

  std::thread([&] {
    EXPECT_EQ(show(why), "2 <- t:1 t:2 t:3");
    EXPECT_EQ(show(why.inputs()[1]), "2,b");
    ASSERT_EQ(why.result().parents().size(), 2U);
    const Row step = why.result().parents()[0];
    EXPECT_EQ(step.stream().name(), "kinds");
    EXPECT_EQ(show(step), "a,9.999999");
    EXPECT_EQ(step.parents()[1].id(), "t:3");
  }).join();
}

void on_small_stack(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 10);
  pthread_t thread{};
  const auto run = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(NoRecursion, AHugeWindowIsExplainedAndFreedOnASmallStack) {
  Query query(std::string(kTable) +
              "SELECT count(*) FROM SESSION(t, ts, INTERVAL '1 day') GROUP BY window_end");
  on_small_stack([&] {
    push_rows(query, 0, 500'000, [](auto i) { return Reading{i / 1000.0, 0}; });
    query->finish();
    ASSERT_TRUE(query->pull());
    EXPECT_EQ(query->why(0).inputs().size(), 500'000U);
    EXPECT_FALSE(query->pull());
  });
  EXPECT_EQ(query->stat("t", HEADWATER_BYTES_HELD), 0);
}

TEST(NoRecursion, ASharedAncestorIsVisitedOnce) {
  // Each view joins the last with itself, so 2^50 paths lead to the one input.
  std::string sql = std::string(kTable) + "CREATE VIEW v0 AS SELECT ts FROM t;";
  for (int i = 1; i <= 50; ++i) {
    const std::string last = "v" + std::to_string(i - 1);
    sql += "CREATE VIEW v" + std::to_string(i) + " AS SELECT a.ts FROM " + last;
    sql += " a JOIN " + last + " b ON a.ts = b.ts;";
  }
  Query query(sql);
  query.push({at(1), 0});
  ASSERT_TRUE(query->pull());
  const Explanation why = query->why(0);
  EXPECT_EQ(show(why), "1 <- t:1");
  EXPECT_EQ(why.steps().size(), 49U);
}

constexpr std::int64_t kLimit = 1 << 20;

// Pushes until the limit is an error, and returns its message.
std::string message_at_limit(Query& query, const std::function<Reading(std::int64_t)>& row) {
  const Error error = error_of([&] {
    push_rows(query, 0, 1'000'000, row, [&] {
      EXPECT_LT(query.bytes_held(), kLimit * 1.5);
      count_results(query);
    });
  });
  EXPECT_EQ(error.code(), HEADWATER_LIMIT);
  EXPECT_LT(query.bytes_held(), kLimit * 1.5);
  return error.what();
}

TEST(MemoryLimit, NamesAnEndlessSessionAndLosesNothing) {
  Query query(std::string(kTable) +
                  "CREATE VIEW visits AS SELECT count(*) FROM SESSION(t, ts, INTERVAL "
                  "'1 hour') GROUP BY window_end",
              {{"memory_limit", "1MiB"}});
  const std::string message = message_at_limit(query, [](auto i) { return Reading{i * 1.0, 0}; });
  EXPECT_NE(message.find("visits holds the most, for sessions"), std::string::npos) << message;
  EXPECT_EQ(message.find("holding time back"), std::string::npos) << message;
  EXPECT_EQ(query.finish(), Lines{std::to_string(query->stat("t", HEADWATER_ROWS_IN))});
}

TEST(MemoryLimit, NamesAStalledPartitionAndGoesOnOnceItIdles) {
  Query query(std::string(kTable) +
                  "CREATE VIEW tens AS SELECT count(*) FROM TUMBLE(t, ts, INTERVAL "
                  "'10 seconds') GROUP BY window_end",
              {{"memory_limit", "1MiB"}});
  const Source stalled = query.source("t", 3);
  const auto row = [](auto i) { return Reading{i * 1.0, 0}; };
  const std::string message = message_at_limit(query, row);
  EXPECT_NE(message.find("tens holds the most"), std::string::npos) << message;
  EXPECT_NE(message.find("Partition 3 of table t"), std::string::npos) << message;
  query->idle(stalled);
  std::size_t results = 0;
  push_rows(query, query->stat("t", HEADWATER_ROWS_IN), 100'000, row,
            [&] { results += count_results(query); });
  EXPECT_EQ(results, 9999U);
}

TEST(MemoryLimit, NamesLagOverEverNewKeys) {
  Query query(std::string(kTable) +
                  "CREATE VIEW gaps AS SELECT lag(ts) OVER (PARTITION BY k ORDER BY ts) FROM t",
              {{"memory_limit", "1MiB"}});
  const std::string message = message_at_limit(query, [](auto i) { return Reading{i * 1.0, i}; });
  EXPECT_NE(message.find("gaps holds the most, for the last row"), std::string::npos) << message;
}

TEST(MemoryLimit, TakesPartOfABatchWhenPullingWouldHelp) {
  Query query(std::string(kTable) + "SELECT k FROM t", {{"memory_limit", "256KiB"}});
  std::size_t results = 0;
  std::size_t pushes = 0;
  push_rows(
      query, 0, 100'000,
      [](auto i) {
        return Reading{0, i};
      },
      [&] {
        results += count_results(query);
        ++pushes;
      },
      100'000);
  EXPECT_EQ(results, 100'000U);
  EXPECT_GT(pushes, 10U);
}

TEST(MemoryLimit, MakesPairsOnlyAsFastAsTheyArePulled) {
  Query query(std::string(kTable) +
                  "CREATE VIEW w AS SELECT k, window_end FROM TUMBLE(t, ts, '1 s') GROUP BY 1, 2;"
                  "SELECT a.k * 1000 + b.k FROM w a JOIN w b USING (window_end)",
              {{"memory_limit", "1MiB"}});
  push_rows(query, 0, 600, [](auto i) { return Reading{0, i}; });
  query->finish();
  std::vector<bool> seen(600'000);
  std::size_t count = 0;
  while (const auto results = query->pull()) {
    for (std::size_t row = 0; row < results->size(); ++row, ++count) {
      seen[results->at(row, 0).integer()] = true;
    }
    ASSERT_LT(query.bytes_held(), kLimit * 1.5);
  }
  EXPECT_EQ(count, 360'000U);
  EXPECT_EQ(std::count(seen.begin(), seen.end(), true), 360'000);
}

TEST(MemoryLimit, StopsOneCallThatMakesFarTooMuch) {
  const std::string pairs =
      "CREATE VIEW w AS SELECT k, window_time ts FROM TUMBLE(t, ts, '1 s') GROUP BY 1, 2;"
      "CREATE VIEW pairs AS SELECT a.k * 1000 + b.k k, ts FROM w a JOIN w b USING (ts);";
  const std::string hops =
      "CREATE VIEW pairs AS SELECT k, window_time ts FROM HOP(t, ts, '1 s', '1000 s') GROUP BY 1, "
      "2;";
  const char* window = "SELECT count(*) FROM TUMBLE(pairs, ts, '1 s') GROUP BY k, window_end";
  const std::pair<std::string, const char*> cases[] = {
      {pairs + window, "result holds the most"},
      {hops + window, "result holds the most"},
      {pairs + "SELECT k / (k - k) FROM pairs", "rejected rows hold the most"}};
  for (const auto& [sql, cause] : cases) {
    Query query(kTable + sql, {{"memory_limit", "1MiB"}});
    push_rows(query, 0, 1000, [](auto i) { return Reading{0, i}; });
    const Error error = error_of([&] { query->finish(); });
    EXPECT_EQ(error.code(), HEADWATER_OUT_OF_MEMORY) << sql;
    EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
  }
}

TEST(MemoryLimit, LetsOverlappingWindowsCloseOnceItIsReached) {
  Query query(std::string(kTable) +
                  "SELECT k, count(*) FROM HOP(t, ts, '1 s', '2 s') GROUP BY k, window_end",
              {{"memory_limit", "24MiB"}});
  const auto row = [](std::int64_t i) { return Reading{0, i}; };
  EXPECT_EQ(error_of([&] { push_rows(query, 0, 10'000'000, row); }).code(), HEADWATER_LIMIT);
  query->finish();
  EXPECT_EQ(count_results(query), 2U * query->stat("t", HEADWATER_ROWS_IN));
}

TEST(MemoryLimit, TakesMalformedRowsOnlyAsFastAsTheyArePulled) {
  Query query(std::string(kTable) + "SELECT k FROM t", {{"memory_limit", "64KiB"}});
  const auto push = [&] { query->push_malformed(query.source(), "unreadable"); };
  std::size_t taken = 0;
  const Error error = error_of([&] {
    for (; taken < 10'000; ++taken) push();
  });
  EXPECT_EQ(error.code(), HEADWATER_LIMIT);
  EXPECT_EQ(query.rejected().size(), taken);
  push();
  EXPECT_EQ(query.rejected(), Lines{"malformed t:" + std::to_string(taken + 1)});
}

TEST(MemoryLimit, ClosesWindowsOnlyAsFastAsTheyArePulled) {
  Query query(std::string(kTable) +
                  "SELECT k FROM HOP(t, ts, INTERVAL '1 second', INTERVAL '1000 seconds') "
                  "GROUP BY k, window_end",
              {{"memory_limit", "1MiB"}});
  push_rows(query, 0, 300, [](auto i) { return Reading{0, i}; });
  query->finish();
  std::size_t count = 0;
  while (const auto results = query->pull()) {
    count += results->size();
    ASSERT_LT(query.bytes_held(), kLimit);
  }
  EXPECT_EQ(count, 300'000U);
}

}  // namespace
}  // namespace headwater::test
