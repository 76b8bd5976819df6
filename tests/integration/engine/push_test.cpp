#include <fmt/core.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include <set>
#include "tests/support/query.hpp"
#include "tests/support/setting.hpp"

// The ways in which rows enter: owned or copied, numbered or not, and in batches of any size.
namespace headwater::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string on_table(const std::string& select) {
  return "CREATE TABLE t (ts TIMESTAMP, k BIGINT) WITH (event_time = 'ts', lateness = '3 "
         "seconds');" +
         select;
}
constexpr const char* kCounts =
    "SELECT k, count(*) FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY k, window_end";

struct Cells {
  void add(double seconds, std::int64_t key) {
    times.push_back(at(seconds).time_since_epoch().count());
    keys.push_back(key);
  }
  headwater_batch batch(std::size_t first = 0, std::size_t most = SIZE_MAX) {
    columns = {{HEADWATER_TIMESTAMP, 0, &times[first]}, {HEADWATER_BIGINT, 0, &keys[first]}};
    return {std::min(most, times.size() - first), 2, columns.data(),
            numbers.empty() ? nullptr : &numbers[first]};
  }

  std::vector<std::int64_t> times;
  std::vector<std::int64_t> keys;
  std::vector<std::uint64_t> numbers;
  std::vector<headwater_column> columns;
};

TEST(OwnedPush, KeepsTheCellsForAsLongAsAResultMayNeedThem) {
  Query query(on_table(kCounts) + " HAVING k = 7");
  auto cells = std::make_shared<Cells>();
  for (int key = 0; key < 2000; ++key) cells->add(1, key);
  const std::weak_ptr<Cells> watched = cells;
  EXPECT_EQ(query->push_batch(query.source(), cells->batch(), cells), 2000U);
  cells.reset();
  EXPECT_FALSE(watched.expired());
  query.push({at(20), 0});
  EXPECT_THAT(query.explained(), ElementsAre("7,1 <- t:8"));
  EXPECT_TRUE(watched.expired());
}

TEST(OwnedPush, LetsGoAtOnceIfItKeepsNothingOrFails) {
  Query query(on_table(kCounts), {{"provenance", "off"}});
  auto cells = std::make_shared<Cells>();
  for (int key = 0; key < 2000; ++key) cells->add(1, key);
  (void)query->push_batch(query.source(), cells->batch(), cells);
  EXPECT_EQ(cells.use_count(), 1);
  query->finish();
  EXPECT_EQ(
      error_of([&] { (void)query->push_batch(query.source(), cells->batch(), cells); }).code(),
      HEADWATER_OUT_OF_ORDER);
  EXPECT_EQ(cells.use_count(), 1);
}

TEST(Numbers, OneThatIsHeldIsRejectedAndOthersMayComeInAnyOrder) {
  for (const std::size_t size : {1, 2, 6}) {
    Query query(on_table(kCounts), {}, /*forward=*/true);
    Cells cells;
    for (const int second : {1, 2, 3, 4, 20, 21}) cells.add(second, second / 3);
    cells.numbers = {9, 4, 9, 5, 30, 31};
    for (std::size_t first = 0; first < 6; first += size)
      (void)query->push_batch(query.source(), cells.batch(first, size));
    EXPECT_THAT(query.rejected(), ElementsAre("malformed t:9"));
    EXPECT_THAT(query.explained(), ElementsAre("0,2 <- t:4 t:9", "1,1 <- t:5"));

    // It has expired by now.
    (void)query->push_batch(query.source(), [&] {
      cells.numbers[5] = 9;
      return cells.batch(5);
    }());
    query->finish();
    EXPECT_THAT(query.explained(), ElementsAre("6,1 <- t:30", "7,2 <- t:9 t:31"));
    EXPECT_EQ(query.feed().back(), "end");
  }
}

TEST(Rejections, CarryTheCellsOfTheirRow) {
  Query query(on_table("SELECT 1 / k FROM t"));
  query.push(query.source(), {{at(10), 1}, {at(2), 5}, {std::nullopt, 6}, {at(11), 0}});
  query->push_malformed(query.source(), "unreadable");
  Lines rows;
  for (std::size_t i = 0, count = query->pull_rejections().size(); i < count; ++i) {
    const std::optional<Row> row = query->rejected_row(i);
    rows.push_back(row ? row->id() + " " + show(*row) : "none");
  }
  EXPECT_THAT(rows, ElementsAre("t:2 2,5", "t:3 NULL,6", "t:4 11,0", "none"));
}

TEST(Batches, OfAnySizeGiveTheSameResultsInTheSameOrder) {
  Cells cells;
  std::mt19937 random(headwater::test::setting("HEADWATER_SEED", 1));
  for (int row = 0; row < 600; ++row) {
    const int second = 10 + row / 4 - static_cast<int>(random() % 4);
    cells.add(second, random() % 3);
  }
  const std::string near =
      " b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '2 seconds' AND a.ts + INTERVAL '1 second'";
  const std::string later =
      " b ON a.k = b.k AND b.ts > a.ts AND b.ts <= a.ts + INTERVAL '1 second'";
  const std::string sums =
      "(SELECT window_time AS ts, k FROM TUMBLE(t, ts, INTERVAL '5 seconds') GROUP BY k, "
      "window_time)";
  for (const std::string& select :
       {"SELECT a.ts, b.ts AS other FROM t a JOIN t" + near,
        "SELECT a.ts, b.ts AS other FROM t a LEFT JOIN t" + later,
        "SELECT a.ts FROM t a LEFT JOIN t" + later + " WHERE b.ts IS NULL",
        fmt::format("SELECT a.ts, b.ts AS other FROM {} a JOIN t{}", sums, near),
        "SELECT ts, k FROM t UNION ALL SELECT * FROM " + sums + " a"}) {
    const auto run = [&](std::size_t size) {
      Query query(on_table(select));
      for (std::size_t first = 0; first < cells.times.size(); first += size)
        (void)query->push_batch(query.source(), cells.batch(first, size));
      query->finish();
      return query.explained();
    };
    const Lines expected = run(1);
    EXPECT_GT(expected.size(), 100U);
    for (const std::size_t size : {2, 7, 64, 600})
      EXPECT_EQ(run(size), expected) << select << ", " << size;
  }
}

// So many rows that a window's members are found in bulk, whatever their order and numbers.
TEST(LargeWindows, CiteExactlyTheirMembers) {
  enum Shape { in_turn, shuffled, with_gaps, descending };
  constexpr int kKeys = 600;
  for (const char* window :
       {"TUMBLE(t, ts, INTERVAL '10 seconds')", "SESSION(t, ts, INTERVAL '10 seconds')"}) {
    for (const Shape shape : {in_turn, shuffled, with_gaps, descending}) {
      for (const int every : {1, 3, 100}) {
        Cells cells;
        std::mt19937 random(headwater::test::setting("HEADWATER_SEED", 1));
        std::map<std::int64_t, std::set<std::uint64_t>> members;
        for (int row = 0; row < 6 * kKeys; ++row) {
          cells.add(1, shape == shuffled ? random() % kKeys : row % kKeys);
          cells.numbers.push_back(shape == with_gaps    ? 3 * row
                                  : shape == descending ? 9999 - row
                                                        : row);
          if (cells.keys.back() % every == 0)
            members[cells.keys.back()].insert(cells.numbers.back());
        }
        Query query(on_table("SELECT k FROM ") + window + " GROUP BY k, window_end HAVING k % " +
                        std::to_string(every) + " = 0",
                    {}, /*forward=*/true);
        (void)query->push_batch(query.source(), cells.batch());
        query->finish();

        std::multiset<std::string> expected;
        std::size_t inputs = 0;
        for (const auto& [key, numbers] : members) {
          std::string ids;
          for (const std::uint64_t number : numbers) ids += " t:" + std::to_string(number);
          expected.insert("<-" + ids);
          inputs += numbers.size();
        }
        std::multiset<std::string> fed;
        std::size_t announced = 0;
        for (const std::string& line : query.feed()) {
          if (line.starts_with("result")) fed.insert(line.substr(line.find("<-")));
          announced += line.starts_with("input") ? 1 : 0;
        }
        EXPECT_EQ(fed, expected) << window << shape << " " << every;
        EXPECT_EQ(announced, inputs);
      }
    }
  }
}

TEST(MemoryLimit, NamesTheViewThatMultipliesOneRow) {
  std::string sql = on_table("CREATE VIEW v0 AS SELECT * FROM t;");
  for (int view = 0; view < 40; ++view) {
    sql += fmt::format("CREATE VIEW v{1} AS SELECT * FROM v{0} UNION ALL SELECT * FROM v{0};", view,
                       view + 1);
  }
  Query query(sql, {{"memory_limit", "4MiB"}});
  const Error error = error_of([&] { query.push({at(1), 1}); });
  EXPECT_THAT(error.what(), HasSubstr("memory_limit"));
  EXPECT_THAT(error.what(), testing::ContainsRegex("v[0-9]+ holds the most"));
}

}  // namespace
}  // namespace headwater::test
