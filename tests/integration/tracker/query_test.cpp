// A query written by hand with a tracker, against the same query in SQL.

#include <algorithm>
#include <random>

#include "tests/integration/tracker/fixture.hpp"

namespace tracker_test {
namespace {

constexpr std::int64_t kDay = 86'400;
constexpr int kMeters = 30;
constexpr int kDays = 12;

constexpr const char* kBlackouts = R"(
  CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
  CREATE VIEW idle AS
    SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
    GROUP BY meter, window_time HAVING sum(wh) = 0;
  CREATE VIEW blackouts AS
    SELECT window_start AS day, count(*) AS meters
    FROM TUMBLE(idle, window_time, INTERVAL '1 day')
    GROUP BY window_start HAVING count(*) > 7)";

struct Reading {
  std::int64_t second;
  int meter;
  int wh;
};

// About a quarter of the meters are idle on any day, and some readings are missing.
std::vector<Reading> simulate(unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<Reading> readings;
  for (int day = 0; day < kDays; ++day) {
    bool idle[kMeters];
    for (bool& is_idle : idle) is_idle = random() % 4 == 0;
    for (int i = 0; i < 24 * kMeters; ++i) {
      const int meter = i % kMeters;
      if (random() % 10 == 0) continue;
      readings.push_back({day * kDay + i / kMeters * 3600, meter,
                          idle[meter] ? 0 : static_cast<int>(random() % 3)});
    }
  }
  return readings;
}

std::string describe(const Row& row) {
  std::string line = std::to_string(row->time);
  for (const Value value : row.values()) line += "," + std::to_string(value->integer);
  return line;
}

// The order of steps is each maker's own.
Strings describe(const Explanation& why) {
  Strings lines{why.result().id() + " " + describe(why.result())};
  for (const Row input : why.inputs()) lines.push_back(input.id() + " " + describe(input));
  for (const Row step : why.result().parents()) {
    lines.push_back(std::string(step.stream().name()) + " " + describe(step));
    for (const Row parent : step.parents()) lines.back() += " " + parent.id();
  }
  std::ranges::sort(lines);
  return lines;
}

std::vector<Strings> run_sql(const std::vector<Reading>& readings) {
  Pipeline pipeline(kBlackouts);
  const Source table = pipeline.open_source("readings");
  for (const Reading& row : readings) pipeline.push(table, {at(row.second), row.meter, row.wh});
  pipeline.finish();
  std::vector<Strings> alerts;
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      alerts.push_back(describe(pipeline.why(row)));
    }
  }
  return alerts;
}

std::vector<Strings> run_by_hand(const std::vector<Reading>& readings) {
  Tracker tracker;
  const Field meter{"meter", HEADWATER_BIGINT};
  const Source table = tracker.table(
      "readings", {{"ts", HEADWATER_TIMESTAMP}, meter, {"wh", HEADWATER_BIGINT}}, "ts");
  const Source idle = tracker.view("idle", {meter, {"window_time", HEADWATER_TIMESTAMP}});
  const Source blackouts =
      tracker.output("blackouts", {{"day", HEADWATER_TIMESTAMP}, {"meters", HEADWATER_BIGINT}});

  std::vector<Strings> alerts;
  auto row = readings.begin();
  for (std::int64_t start = 0; row != readings.end(); start += kDay) {
    std::map<int, std::pair<int, Group>> windows;
    for (; row != readings.end() && row->second < start + kDay; ++row) {
      auto& [total, group] = windows[row->meter];
      total += row->wh;
      group.collect(tracker.input(table, {at(row->second), row->meter, row->wh}));
    }
    const Time time = at(start + kDay) - Duration(1);
    std::vector<Handle> dark;
    for (auto& [key, window] : windows) {
      if (window.first != 0) continue;
      dark.push_back(tracker.derive(idle, time, {key, time}, {tracker.seal(window.second)}));
    }
    if (dark.size() <= 7) continue;
    alerts.push_back(describe(
        tracker.why(tracker.emit(blackouts, time, {at(start), dark.size()}, dark).handle)));
  }
  EXPECT_EQ(tracker.finish(), 0);
  return alerts;
}

TEST(Blackouts, ByHandAndInSqlHaveTheSameResultsStepsAndInputs) {
  const std::vector<Reading> readings = simulate(7);
  const std::vector<Strings> by_hand = run_by_hand(readings);
  EXPECT_GT(by_hand.size(), 1);
  EXPECT_LT(by_hand.size(), kDays);
  EXPECT_EQ(by_hand, run_sql(readings));
}

}  // namespace
}  // namespace tracker_test
