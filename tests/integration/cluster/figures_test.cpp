#include <gtest/gtest.h>

#include "tests/integration/cluster/workers.hpp"

namespace headwater::test {
namespace {

constexpr std::string_view kSql = R"(
  CREATE TABLE t (ts TIMESTAMP, k BIGINT) WITH (event_time = 'ts');
  CREATE VIEW sums AS SELECT k, window_time, 6 / sum(k) AS share
    FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY k, window_time;
  CREATE VIEW large AS SELECT k FROM sums WHERE share > 1;
)";

TEST(Figures, OfAClustersFeedAreThoseOfAllItsWorkers) {
  Query alone(kSql, {}, true);
  Workers cluster(kSql, 3, "forward");
  for (std::uint32_t part = 0; part < 3; ++part) {
    cluster.assign("t", part, part);
    alone.source("t", part);
  }
  const auto expect_same = [&] {
    for (const std::string_view stream : {"t", "sums", "large", ""}) {
      for (const headwater_stat stat : {HEADWATER_ROWS_IN, HEADWATER_ROWS_REJECTED,
                                        HEADWATER_REJECTED_ERROR, HEADWATER_WATERMARK}) {
        EXPECT_EQ(cluster[0].feed_stat(stream, stat), alone->stat(stream, stat))
            << stream << ' ' << stat;
      }
    }
  };
  for (std::uint32_t row = 0; row < 90; ++row) {
    const std::vector<Value> cells{at(row), std::int64_t{row % 7}};
    for (Query* query : {&alone, &cluster[row % 3]})
      query->push(query->source("t", row % 3), {cells});
    cluster.step();
  }
  // Workers send their figures at intervals.
  for (const double seconds : {100, 200}) {
    for (std::size_t worker = 0; worker < 3; ++worker) cluster[worker]->set_clock(at(seconds));
    cluster.settle();
  }
  expect_same();
  alone.finish();
  cluster.finish();
  expect_same();
  EXPECT_GT(alone->stat("sums", HEADWATER_REJECTED_ERROR), 0);
}

}  // namespace
}  // namespace headwater::test
