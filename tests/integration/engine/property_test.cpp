#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

#include <algorithm>

#include "tests/support/property/bags.hpp"
#include "tests/support/setting.hpp"

// Random plans, disorder and batch sizes, held against the model and against SQLite.
namespace headwater::test {
namespace {

Bag values_from_sqlite(const Model& model) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  const std::string sql = model.batch_sql + batch_results(model);
  Bag values;
  const auto add = [](void* bag, int, char** cells, char**) {
    static_cast<Bag*>(bag)->insert(cells[0]);
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(database, sql.c_str(), add, &values, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
  return values;
}

// One run of a model's query, in one mode, with its own batch sizes.
class Trial {
 public:
  Trial(Model& model, std::string_view mode)
      : model_(model),
        explains_(mode != "off"),
        query_(model.sql, {{"provenance", mode}}, mode == "forward") {
    const std::int64_t bytes_when_empty = query_.bytes_held();
    push(model.lookup, 0, model.lookup.offered.size());
    query_->close_source(query_.source("names"));
    std::vector<std::size_t> next(model.tables.size());
    const std::int64_t largest = std::int64_t{1} << model.draw(0, 9);
    for (std::size_t open = next.size(); open > 0;) {
      const std::size_t index = model.draw(0, static_cast<std::int64_t>(next.size()) - 1);
      const ModelTable& table = model.tables[index];
      if (next[index] == table.offered.size()) continue;
      const std::size_t end = std::min(next[index] + model.draw(1, largest), table.offered.size());
      push(table, std::exchange(next[index], end), end);
      reached_ = std::max(reached_, table.watermarks[end - 1]);
      if (end == table.offered.size()) {
        if (mode == "forward") read_feed();
        query_->close_source(query_.source(table.name));
        reached_ = kNever;
        --open;
      }
      if (mode == "forward") read_feed();
      if (model.draw(0, 3) == 0) pull();
    }
    pull();
    for (const std::string& line : query_.rejected()) rejected.insert(line);
    EXPECT_EQ(query_.bytes_held(), bytes_when_empty);
    EXPECT_EQ(has_ended_, mode == "forward");
    EXPECT_TRUE(live_.empty());
  }

  Bag values;
  Bag explained;
  Bag fed;
  Bag rejected;

 private:
  void push(const ModelTable& table, std::size_t first, std::size_t end) {
    std::vector<std::vector<Value>> rows;
    for (std::size_t i = first; i < end; ++i) rows.push_back(cells_of(model_, table, i));
    ASSERT_EQ(query_.push(query_.source(table.name), rows), rows.size());
  }

  void pull() {
    while (const auto results = query_->pull()) {
      for (std::size_t row = 0; row < results->size(); ++row) {
        values.insert(values_of(*results, row));
        if (explains_) explained.insert(in_full(query_->why(row)));
      }
    }
  }

  void read_feed() {
    while (!has_ended_) {
      const Events events = query_.reader().next(Duration(0));
      if (events.empty()) return;
      for (const Event event : events) check(event);
    }
  }

  void check(Event event) {
    if (event.kind() == HEADWATER_EVENT_INPUTS) {
      for (const Row row : event.rows()) {
        EXPECT_TRUE(announced_.insert(row.id()).second) << row.id();
        live_.insert(row.id());
      }
    } else if (event.kind() == HEADWATER_EVENT_RESULT) {
      fed.insert(in_full(event.explanation()));
      EXPECT_GE(event.explanation().result()->time, watermark_);
    } else if (event.kind() == HEADWATER_EVENT_EXPIRED) {
      for (const Row row : event.rows()) {
        EXPECT_EQ(live_.erase(row.id()), 1U) << row.id();
        EXPECT_LE(model_.lifetimes[row.id()].earliest, reached_) << row.id() << " expired early";
      }
    } else if (event.kind() == HEADWATER_EVENT_WATERMARK) {
      EXPECT_GE(event->time, std::exchange(watermark_, event->time));
      for (const std::string& id : live_) {
        EXPECT_GT(model_.lifetimes[id].latest, watermark_) << id << " is overdue";
      }
    }
    has_ended_ = event.kind() == HEADWATER_EVENT_END;
  }

  Model& model_;
  bool explains_;
  Query query_;
  Micros reached_ = INT64_MIN;  // the greatest watermark of any table
  Micros watermark_ = INT64_MIN;
  std::set<std::string> announced_;
  std::set<std::string> live_;
  bool has_ended_ = false;
};

TEST(RandomPlans, AgreeWithTheModelAndWithSqliteInEveryMode) {
  const std::uint64_t first_seed = setting("HEADWATER_SEED", 1);
  std::size_t results = 0;
  for (auto seed = first_seed; seed < first_seed + setting("HEADWATER_PLANS", kUsualPlans);
       ++seed) {
    Model model(seed);
    SCOPED_TRACE(fmt::format("HEADWATER_SEED={}\n{}", seed, model.sql));
    const auto [values, explained] = results_of(model);
    Bag late;
    for (const std::string& id : model.late) late.insert("late " + id);
    results += values.size();

    expect_same(values, values_from_sqlite(model), "the model against SQLite");
    for (const std::string_view mode : {"off", "backward", "forward"}) {
      const Trial trial(model, mode);
      expect_same(trial.values, values, mode);
      expect_same(trial.rejected, late, mode);
      if (mode != "off") expect_same(trial.explained, explained, mode);
      if (mode == "forward") expect_same(trial.fed, explained, "the feed");
    }
    if (HasFailure()) return;
  }
  EXPECT_GT(results, 0U);
}

}  // namespace
}  // namespace headwater::test
