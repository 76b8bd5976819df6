#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/integration/cluster/workers.hpp"
#include "tests/support/property/bags.hpp"
#include "tests/support/setting.hpp"

namespace headwater::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

// A row with all that leads to it, in a form that no order or numbering changes.
std::string graph_of(Row row) {
  Bag parents;
  for (const Row parent : row.parents()) parents.insert(graph_of(parent));
  const bool is_input = row.stream()->kind == HEADWATER_TABLE;
  std::string text = fmt::format(
      "{}@{}={}(", is_input ? row.id() : std::string(row.stream().name()), row->time, show(row));
  for (const std::string& parent : parents) text += parent + " ";
  return fmt::format("{:x}", std::hash<std::string>()(text));
}

std::string in_detail(ExplanationView why) {
  return fmt::format("{}; {} steps, graph {}", in_full(why), why.steps().size(),
                     graph_of(why.result()));
}

struct Outcome {
  void pull(Query& query, bool explains) {
    while (const auto results = query->pull()) {
      for (std::size_t row = 0; row < results->size(); ++row) {
        values.insert(values_of(*results, row));
        if (explains) explained.insert(in_detail(query->why(row)));
      }
    }
    for (const std::string& line : query.rejected()) rejected.insert(line);
  }

  // The reader itself refuses an edge to an input that is not live.
  void follow(Query& query) {
    while (!has_ended) {
      const Events events = query.reader().next(Duration(0));
      if (events.empty()) return;
      for (const Event event : events) {
        for (const Row row : event.rows()) {
          const bool is_new = event.kind() == HEADWATER_EVENT_INPUTS;
          EXPECT_TRUE((is_new ? announced : expired).insert(row.id()).second) << row.id();
        }
        if (event.kind() == HEADWATER_EVENT_RESULT) {
          fed.insert(in_detail(event.explanation()));
          EXPECT_GE(event.explanation().result()->time, watermark);
        } else if (event.kind() == HEADWATER_EVENT_WATERMARK) {
          EXPECT_GE(event->time, std::exchange(watermark, event->time));
        } else if (event.kind() == HEADWATER_EVENT_REJECTED) {
          counted[std::string(event.stream().name())] = event->count;
        }
        has_ended = event.kind() == HEADWATER_EVENT_END;
      }
    }
  }

  Bag values, explained, fed, rejected;
  std::set<std::string> announced, expired;
  std::map<std::string, std::uint64_t> counted;
  Micros watermark = INT64_MIN;
  bool has_ended = false;
};

void push(Query& query, const Model& model, const ModelTable& table, std::size_t first,
          std::size_t end) {
  std::vector<std::vector<Value>> rows;
  for (std::size_t i = first; i < end; ++i) rows.push_back(cells_of(model, table, i));
  ASSERT_EQ(query.push(query.source(table.name), rows), rows.size());
  if (end == table.offered.size()) query->close_source(query.source(table.name));
}

Outcome run_alone(const Model& model) {
  Query query(model.sql, {}, true);
  push(query, model, model.lookup, 0, model.lookup.offered.size());
  for (const ModelTable& table : model.tables) push(query, model, table, 0, table.offered.size());
  Outcome outcome;
  outcome.pull(query, true);
  outcome.follow(query);
  return outcome;
}

// Counts the inputs that expired while some table was still open.
Outcome run_together(Model& model, std::string_view mode, std::size_t& expired_early) {
  const auto workers = static_cast<std::uint32_t>(model.draw(1, 4));
  Workers cluster(model.sql, workers, mode, model.draw(0, 1000));
  struct Reading {
    const ModelTable* table;
    std::uint32_t worker;
    std::size_t next = 0;
  };
  std::vector<Reading> open{{&model.lookup}};
  for (const ModelTable& table : model.tables) open.push_back({&table});
  for (Reading& reading : open) {
    cluster.assign(reading.table->name, 0, reading.worker = model.draw(0, workers - 1));
  }
  Outcome outcome;
  const std::int64_t largest = std::int64_t{1} << model.draw(0, 7);
  while (!open.empty()) {
    if (mode == "forward") outcome.follow(cluster[0]);
    const auto reading = open.begin() + model.draw(0, std::ssize(open) - 1);
    const std::size_t size = reading->table->offered.size();
    const std::size_t end = std::min(reading->next + model.draw(1, largest), size);
    push(cluster[reading->worker], model, *reading->table, std::exchange(reading->next, end), end);
    if (end == size) open.erase(reading);
    for (auto steps = model.draw(0, 6); steps > 0; --steps) cluster.step();
    if (model.draw(0, 3) == 0) outcome.pull(cluster[0], mode != "off");
  }
  if (workers > 1) expired_early += outcome.expired.size();
  cluster.settle();
  for (std::uint32_t worker = 0; worker < workers; ++worker) {
    outcome.pull(cluster[worker], mode != "off");
    for (const Stream stream : cluster[worker]->streams()) {
      EXPECT_FALSE(cluster[worker]->oldest_input(stream.name())) << "is still held";
    }
  }
  if (mode == "forward") outcome.follow(cluster[0]);
  return outcome;
}

TEST(Stages, RandomPlansGiveWhatOnePipelineGives) {
  const std::uint64_t first_seed = setting("HEADWATER_SEED", 1);
  std::size_t expired_early = 0;
  for (auto seed = first_seed; seed < first_seed + setting("HEADWATER_PLANS", 60); ++seed) {
    Model model(seed);
    SCOPED_TRACE(fmt::format("HEADWATER_SEED={}\n{}", seed, model.sql));
    const Outcome alone = run_alone(model);
    for (const std::string_view mode : {"off", "backward", "forward"}) {
      const Outcome together = run_together(model, mode, expired_early);
      expect_same(together.values, results_of(model).values, mode);
      expect_same(together.rejected, alone.rejected, mode);
      if (mode != "off") expect_same(together.explained, alone.explained, mode);
      if (mode != "forward") continue;
      expect_same(together.fed, alone.explained, "the feed");
      EXPECT_EQ(together.announced, alone.announced);
      EXPECT_EQ(together.expired, alone.announced);
      EXPECT_EQ(together.counted, alone.counted);
      EXPECT_TRUE(together.has_ended);
    }
    if (HasFailure()) return;
  }
  EXPECT_GT(expired_early, 0U);
}

std::string with_table(std::string_view views, std::string_view options = "") {
  return fmt::format(
      "CREATE TABLE t (ts TIMESTAMP, k DOUBLE, v TEXT) WITH (event_time = 'ts'{}); {}", options,
      views);
}

constexpr std::string_view kCounts = R"(
    CREATE VIEW counts AS SELECT k, window_time AS ts, count(*) AS n
    FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY k, window_time;)";

TEST(Stages, AreCutOnlyWhereTheKeyChanges) {
  const auto exchanges = [](std::string_view select) {
    return Workers(with_table(std::string(kCounts).append(select)), 2, "off").channel_count() - 1;
  };
  constexpr std::string_view kMinutes = "FROM TUMBLE(counts, ts, INTERVAL '1 minute') GROUP BY";
  EXPECT_EQ(exchanges(""), 2U);
  EXPECT_EQ(exchanges(fmt::format("SELECT max(n) {} window_end, n, k", kMinutes)), 2U);
  EXPECT_EQ(exchanges(fmt::format("SELECT max(n) {} window_end, k + 1", kMinutes)), 3U);
  EXPECT_EQ(exchanges(fmt::format("SELECT max(n) {} window_end", kMinutes)), 2U);
  EXPECT_EQ(exchanges("SELECT lag(n) OVER (PARTITION BY k ORDER BY ts) FROM counts"), 2U);
  EXPECT_EQ(exchanges("SELECT 1 FROM counts a JOIN counts b ON a.k = b.k AND a.ts = b.ts"), 2U);
  EXPECT_EQ(exchanges("SELECT 1 FROM counts a JOIN counts b ON a.n = b.n AND a.ts = b.ts"), 4U);
}

TEST(Stages, KeysThatSqlCallsEqualMeetAndFilteredRowsNeverTravel) {
  Workers cluster(with_table(R"(SELECT count(*) FROM TUMBLE(t, ts, INTERVAL '10 seconds')
                          WHERE v = 'kept' GROUP BY k, window_end)"),
                  7, "backward");
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const std::uint32_t worker : {0, 1}) {
    cluster.assign("t", worker, worker);
    const double sign = worker == 0 ? 1 : -1;
    cluster[worker].push(cluster[worker].source("t", worker),
                         {{at(1), std::copysign(0, sign), "kept"},
                          {at(2), std::copysign(nan, sign), "kept"},
                          {at(3), Value(), "kept"},
                          {at(4), 5.0, "dropped"}});
  }
  cluster.finish();
  EXPECT_THAT(cluster[0].explained(),
              testing::UnorderedElementsAre("2 <- t:1 t.1:1", "2 <- t:2 t.1:2", "2 <- t:3 t.1:3"));
  EXPECT_THAT(cluster.sent, Contains(testing::HasSubstr("kept")));
  EXPECT_THAT(cluster.sent, Not(Contains(testing::HasSubstr("dropped"))));
}

TEST(Stages, AnIdlePartitionFollowsOneOnAnotherWorker) {
  Workers cluster(with_table(kCounts, ", idle_timeout = '5 seconds'"), 2, "forward");
  const auto pass_time = [&](double now) {
    for (const int worker : {0, 1}) {
      cluster[worker]->set_clock(at(now));
      cluster[worker]->poll();
    }
    cluster.settle();
  };
  cluster.assign("t", 0, 0);
  cluster.assign("t", 1, 1);
  pass_time(100);
  cluster[0].push({at(1), 1.0, "a"});
  cluster[0].push({at(11), 1.0, "a"});
  pass_time(104);
  EXPECT_THAT(cluster[0].results(), IsEmpty());
  pass_time(106);
  EXPECT_THAT(cluster[0].results(), ElementsAre("1,9.999999,1"));
  cluster[1].push(cluster[1].source("t", 1), {{at(2), 1.0, "a"}});
  EXPECT_THAT(cluster[1].rejected(), ElementsAre("late t.1:1"));

  // When all are idle, time moves on with the clock.
  for (const double now : {107, 113, 114, 130, 131}) pass_time(now);
  EXPECT_THAT(cluster[0].results(), ElementsAre("1,19.999999,1"));
  EXPECT_THAT(cluster[0].feed(),
              testing::IsSupersetOf({"expired t:1", "expired t:2", "rejected t 1"}));
}

TEST(Stages, ADamagedMessageIsTakenOrRefused) {
  Workers cluster(with_table(kCounts), 2, "backward");
  cluster.assign("t", 0, 1);
  for (const double key : {1, 2, 3, 4}) cluster[1].push({at(key), key, "é"});
  cluster.finish();
  std::mt19937 random(setting("HEADWATER_SEED", 1));
  std::size_t refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Workers other(with_table(kCounts), 2, "backward");
    other.assign("t", 0, 1);
    std::string message = cluster.sent[random() % cluster.sent.size()];
    message[random() % message.size()] ^= static_cast<char>(1 << random() % 8);
    for (std::size_t channel = 0; channel < other.channel_count(); ++channel) {
      const headwater_code code =
          error_of([&] {
            check(headwater_host_receive(other[0]->get(), (channel + trial) % 3, text(message)));
          }).code();
      EXPECT_THAT(code, testing::AnyOf(0, HEADWATER_CORRUPT));
      refused += code != 0 ? 1 : 0;
      if (code != 0) break;
    }
  }
  EXPECT_GT(refused, 0U);
}

}  // namespace
}  // namespace headwater::test
