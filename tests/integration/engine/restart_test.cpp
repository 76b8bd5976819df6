#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/property/bags.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/setting.hpp"

// Random plans again, in pipelines that are saved, abandoned and restored at random moments.
namespace headwater::test {
namespace {

struct Hazards {
  std::string_view mode = "forward";
  bool restarts = true;
  bool has_partitions = false;
  bool has_memory_limit = false;
  bool times_out = false;
  bool skips = false;
};

using ById = std::map<std::string, std::string>;

Bag bag_of(const ById& results) {
  Bag bag;
  for (const auto& [id, text] : results) bag.insert(text);
  return bag;
}

// What a journal says, once it has been checked against the feed's rules.
struct Testimony {
  explicit Testimony(const std::string& directory) {
    Reader reader = Reader::open(directory);
    for (bool has_ended = false; !has_ended;) {
      for (const Event event : reader.next()) {
        check(event);
        has_ended = event.kind() == HEADWATER_EVENT_END;
      }
    }
    EXPECT_TRUE(live.empty());
  }

  void check(Event event) {
    EXPECT_NE(event.kind(), HEADWATER_EVENT_GAP) << view(event->message);
    EXPECT_NE(event.kind(), HEADWATER_EVENT_SNAPSHOT);
    EXPECT_NE(event.kind(), HEADWATER_EVENT_PREDECESSOR);
    if (event.kind() == HEADWATER_EVENT_INPUTS) {
      for (const Row row : event.rows()) {
        EXPECT_TRUE(announced.insert(row.id()).second) << row.id();
        live.insert(row.id());
      }
    } else if (event.kind() == HEADWATER_EVENT_RESULT) {
      const Row result = event.explanation().result();
      EXPECT_EQ(result->id.number, ++counts[std::string(result.stream().name())]);
      EXPECT_GE(result->time, watermark);
      results[result.id()] = in_full(event.explanation());
    } else if (event.kind() == HEADWATER_EVENT_EXPIRED) {
      for (const Row row : event.rows()) EXPECT_EQ(live.erase(row.id()), 1U) << row.id();
    } else if (event.kind() == HEADWATER_EVENT_WATERMARK) {
      EXPECT_GE(event->time, std::exchange(watermark, event->time));
    }
    missing += event.kind() == HEADWATER_EVENT_MISSING ? 1 : 0;
  }

  ById results;
  std::size_t missing = 0;
  std::set<std::string> announced;
  std::set<std::string> live;
  std::map<std::string, std::uint64_t> counts;
  Micros watermark = INT64_MIN;
};

class Trial {
 public:
  // Rows that are `left_out` are never offered. With partitions, the rest come in order of time.
  Trial(Model& model, const Hazards& hazards, const std::set<std::string>& left_out)
      : model_(model), hazards_(hazards), limit_(hazards.has_memory_limit ? 64 << 10 : 0) {
    inputs_.push_back({&model.lookup, 0, rows_of(model.lookup, {})});
    for (const ModelTable& table : model.tables) deal(table, left_out);
    now_.next.resize(inputs_.size());
    begin_life();
    save();
    while (!step()) {
    }
    for (const headwater_rejection& rejection : pipeline_->pull_rejections()) {
      if (rejection.reason == HEADWATER_REASON_LATE) late.insert(model_id(rejection.inputs[0]));
    }
    pipeline_.reset();
    feed_.reset();
  }

  const ById& pulled() const { return now_.pulled; }
  const std::string& journal() const { return scratch_.path(); }

  std::set<std::string> late;
  bool was_cut = false;

 private:
  struct Input {
    const ModelTable* table;
    std::uint32_t partition;
    std::vector<std::size_t> rows;
    Source source = 0;
  };

  struct Progress {
    std::vector<std::size_t> next;  // by input; one past its rows once it is closed
    ById pulled;
  };

  static std::vector<std::size_t> rows_of(const ModelTable& table,
                                          const std::set<std::string>& left_out) {
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < table.offered.size(); ++i) {
      if (!left_out.contains(fmt::format("{}:{}", table.name, i + 1))) rows.push_back(i);
    }
    return rows;
  }

  // Rows with one time share a partition, so that they keep their order.
  void deal(const ModelTable& table, const std::set<std::string>& left_out) {
    std::vector<std::size_t> rows = rows_of(table, left_out);
    const auto time_of = [&](std::size_t row) { return table.offered[row].ts; };
    if (hazards_.has_partitions) {
      std::ranges::sort(rows, {}, [&](std::size_t row) { return std::pair(time_of(row), row); });
    }
    const std::int64_t count = hazards_.has_partitions ? model_.draw(2, 3) : 1;
    const std::size_t first = inputs_.size();
    for (std::uint32_t i = 0; i < count; ++i) inputs_.push_back({&table, i});
    std::map<Micros, std::int64_t> places;
    for (const std::size_t row : rows) {
      const auto place = places.try_emplace(time_of(row), model_.draw(0, count - 1)).first;
      inputs_[first + place->second].rows.push_back(row);
    }
  }

  void begin_life() {
    std::string sql = model_.sql;
    for (std::size_t at = 0; hazards_.times_out && (at = sql.find("event_time", at)) != sql.npos;) {
      sql.insert(at, "idle_timeout = '1 second', ");
      at = sql.find("event_time", at) + 1;
    }
    if (hazards_.mode == "forward") feed_.emplace();
    pipeline_.emplace(sql, Options{{"provenance", hazards_.mode}}.set("memory_limit", limit_),
                      feed_ ? &*feed_ : nullptr);
    if (checkpoint_) {
      EXPECT_EQ(pipeline_->restore(checkpoint_->bytes()), "here");
    }
    if (feed_) feed_->journal(journal(), Options().set("segment_size", 1 << model_.draw(14, 24)));
    for (Input& input : inputs_) {
      input.source = pipeline_->open_source(input.table->name, input.partition);
    }
    if (checkpoint_ && hazards_.skips) pipeline_->skip(inputs_.back().source);
    largest_batch_ = std::int64_t{1} << model_.draw(2, 8);
  }

  void save() {
    auto checkpoint = pipeline_->save("here");
    if (!checkpoint) return;
    checkpoint_ = std::move(checkpoint);
    saved_ = now_;
    if (feed_) synced_ = scratch_.files(".segment");
  }

  void restart() {
    pipeline_.reset();
    feed_.reset();
    const std::size_t unrepeatable = now_.next.back();
    // Results that were pulled stand only if the journal has them.
    const bool cuts = hazards_.mode == "forward" && model_.draw(0, 2) > 0;
    if (cuts) cut_journal();
    if (cuts || hazards_.mode != "forward") now_.pulled = saved_.pulled;
    now_.next = saved_.next;
    if (hazards_.skips) now_.next.back() = std::min(unrepeatable, inputs_.back().rows.size());
    begin_life();
  }

  // At any byte that was not synced for the checkpoint.
  void cut_journal() {
    Scratch::Files files = scratch_.files(".segment");
    std::int64_t unsynced = 0;
    for (const auto& [name, content] : files) unsynced += std::ssize(content);
    for (const auto& [name, content] : synced_) unsynced -= std::ssize(content);
    for (auto excess = model_.draw(0, std::max<std::int64_t>(unsynced, 0)); excess > 0;) {
      std::string& last = files.rbegin()->second;
      const std::int64_t removed = std::min(excess, std::ssize(last));
      last.resize(last.size() - removed);
      if (last.empty()) files.erase(std::prev(files.end()));
      excess -= removed;
    }
    scratch_.replace(files);
    was_cut = true;
  }

  bool is_closed(const Progress& progress, std::size_t input) const {
    return progress.next[input] > inputs_[input].rows.size();
  }

  // True at the end.
  bool step() {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < inputs_.size() && (i == 0 || is_closed(now_, 0)); ++i) {
      if (!is_closed(now_, i)) open.push_back(i);
    }
    try {
      if (!open.empty()) offer(open[model_.draw(0, std::ssize(open) - 1)]);
    } catch (const Error& error) {
      if (error.code() != HEADWATER_LIMIT) throw;
      limit_ *= 2;
      restart();
      return false;
    }
    if (hazards_.times_out) {
      pipeline_->set_clock(clock_ += Duration(model_.draw(0, kSecond / 2)));
      pipeline_->poll();
    }
    if (open.empty() || model_.draw(0, 5) == 0) pull();
    if (model_.draw(0, 11) == 0) save();
    if (!hazards_.restarts || lives_ == 5 || model_.draw(0, open.empty() ? 1 : 9) != 0) {
      return open.empty();
    }
    ++lives_;
    restart();
    return false;
  }

  void offer(std::size_t index) {
    const Input& input = inputs_[index];
    std::size_t& next = now_.next[index];
    const std::size_t end = std::min(next + model_.draw(1, largest_batch_), input.rows.size());
    if (next == end) {
      pipeline_->close_source(input.source);
      ++next;
      return;
    }
    std::vector<ColumnBuilder> builders;
    if (index != 0) builders.emplace_back(HEADWATER_TIMESTAMP);
    builders.emplace_back(model_.has_text_keys ? HEADWATER_TEXT : HEADWATER_BIGINT);
    builders.emplace_back(HEADWATER_BIGINT);
    std::vector<std::uint64_t> numbers;
    for (const std::size_t row : std::span(input.rows).subspan(next, end - next)) {
      numbers.push_back(row + 1);
      auto builder = builders.begin();
      for (const Value& cell : cells_of(model_, *input.table, row)) builder++->add(cell);
    }
    std::vector<headwater_column> columns(builders.size());
    std::ranges::transform(builders, columns.begin(), &ColumnBuilder::column);
    const headwater_batch batch{numbers.size(), columns.size(), columns.data(), numbers.data()};
    std::size_t taken = pipeline_->push_batch(input.source, batch);
    if (taken == 0) {
      pull();
      taken = pipeline_->push_batch(input.source, batch);
    }
    // Rejections are left for the end, so they too can fill the memory.
    if (taken == 0) throw Error(HEADWATER_LIMIT, "no room");
    next += taken;
  }

  void pull() {
    while (const auto results = pipeline_->pull()) {
      for (std::size_t row = 0; row < results->size(); ++row) {
        const std::string text =
            hazards_.mode == "off" ? values_of(*results, row) : in_full(pipeline_->why(row));
        // One may come again after a restart, but then as it was.
        EXPECT_EQ(now_.pulled.try_emplace(to_string(results->id(row)), text).first->second, text);
      }
    }
  }

  Model& model_;
  Hazards hazards_;
  Scratch scratch_;
  std::vector<Input> inputs_;
  std::int64_t limit_;
  std::int64_t largest_batch_ = 1;
  int lives_ = 0;
  Time clock_ = at(2e9);

  std::optional<Feed> feed_;
  std::optional<Pipeline> pipeline_;
  Progress now_;
  std::optional<Checkpoint> checkpoint_;
  Progress saved_;
  Scratch::Files synced_;
};

template <class Check>
void for_each_plan(std::uint64_t count, Check check) {
  const std::uint64_t first_seed = setting("HEADWATER_SEED", 1);
  for (auto seed = first_seed; seed < first_seed + setting("HEADWATER_PLANS", count); ++seed) {
    Model model(seed);
    SCOPED_TRACE(fmt::format("HEADWATER_SEED={}\n{}", seed, model.sql));
    EXPECT_NO_THROW(check(model));
    if (::testing::Test::HasFailure()) return;
  }
}

// Returns the journal's results, with which those that were pulled must agree.
Bag fed_by(const Trial& trial) {
  Testimony testimony(trial.journal());
  for (const auto& [id, text] : trial.pulled()) EXPECT_EQ(testimony.results[id], text) << id;
  EXPECT_TRUE(trial.was_cut || trial.pulled().size() == testimony.results.size());
  return bag_of(testimony.results);
}

TEST(RandomRestarts, ChangeNothingInAnyMode) {
  for_each_plan(30, [](Model& model) {
    const auto [values, explained] = results_of(model);
    for (const std::string_view mode : {"off", "backward", "forward"}) {
      const Trial trial(model, {.mode = mode, .has_memory_limit = model.draw(0, 1) == 0}, {});
      EXPECT_EQ(trial.late, model.late);
      expect_same(mode == "forward" ? fed_by(trial) : bag_of(trial.pulled()),
                  mode == "off" ? values : explained, mode);
    }
  });
}

TEST(RandomRestarts, ChangeNothingThoughPartitionsInterleaveAnew) {
  for_each_plan(30, [](Model& model) {
    const Trial trial(model, {.has_partitions = true, .has_memory_limit = model.draw(0, 1) == 0},
                      model.late);
    expect_same(fed_by(trial), results_of(model).explained, "the feed");
  });
}

TEST(RandomRestarts, WithAnIdleTimeoutGiveTheResultsOfTheRowsThatWereAccepted) {
  for_each_plan(20, [](Model& model) {
    const Trial trial(model, {.has_partitions = true, .times_out = true}, {});
    const Trial unbroken(model, {"backward", false, true}, trial.late);
    EXPECT_TRUE(unbroken.late.empty());
    expect_same(fed_by(trial), bag_of(unbroken.pulled()), "the feed");
  });
}

TEST(RandomRestarts, KeepTheFeedsRulesWhenRowsAreLost) {
  std::size_t missing = 0;
  for_each_plan(30, [&](Model& model) {
    const Trial trial(model, {.has_partitions = model.draw(0, 1) == 0, .skips = true}, {});
    missing += Testimony(trial.journal()).missing;
  });
  EXPECT_GT(missing, 0U);
}

}  // namespace
}  // namespace headwater::test
