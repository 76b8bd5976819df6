#include "tests/integration/questions/recorded_run.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/setting.hpp"

namespace headwater::test {

Steps::Steps(Model& model) : model_(model) {
  std::vector<Batch> left;
  left.reserve(model.tables.size());
  for (const ModelTable& table : model.tables) left.push_back({&table, 0, table.offered.size()});
  const std::int64_t largest = std::int64_t{8} << model.draw(0, 3);
  while (!left.empty()) {
    const auto rest = left.begin() + model.draw(0, std::ssize(left) - 1);
    const std::size_t end = std::min(rest->first + model.draw(1, largest), rest->end);
    batches_.push_back({rest->table, std::exchange(rest->first, end), end});
    if (end == rest->end) left.erase(rest);
  }
}

void Steps::open(Pipeline& pipeline) {
  sources_["names"] = pipeline.open_source("names");
  for (const ModelTable& table : model_.tables)
    sources_[table.name] = pipeline.open_source(table.name);
}

void Steps::push(Pipeline& pipeline, const Batch& batch) const {
  for (std::size_t row = batch.first; row < batch.end; ++row)
    pipeline.push(sources_.at(batch.table->name), cells_of(model_, *batch.table, row));
  pipeline.poll();
}

void Steps::perform(Pipeline& pipeline, std::size_t step) const {
  if (step + 1 == size()) return pipeline.finish();
  if (step > 0) return push(pipeline, batches_[step - 1]);
  push(pipeline, {&model_.lookup, 0, model_.lookup.offered.size()});
  pipeline.close_source(sources_.at("names"));
}

Micros Steps::latest_before(std::size_t step) const {
  Micros latest = -1000 * kSecond;
  for (std::size_t i = 0; i + 1 < step && i < batches_.size(); ++i) {
    for (std::size_t row = batches_[i].first; row < batches_[i].end; ++row)
      latest = std::max(latest, batches_[i].table->offered[row].ts);
  }
  return latest;
}

RecordedRun::RecordedRun(Model& model, Steps& steps, std::string record)
    : model_(model), steps_(steps), record_(std::move(record)), sql_(model.sql) {}

void RecordedRun::run_until(std::size_t end) {
  const auto rarely = [&](std::int64_t times) {
    return model_.draw(0, static_cast<std::int64_t>(steps_.size())) < times;
  };
  for (bool is_killed = true; is_killed;) {
    Feed feed;
    Pipeline pipeline(sql_, {{"keep_results", "false"}, {"keep_rejections", "false"}}, &feed);
    if (!checkpoint_.empty()) pipeline.restore(checkpoint_);
    Options options{{"io_uring", "false"}};
    if (!record_.empty()) options.set("record", record_);
    feed.journal(folder_.path(), options);
    steps_.open(pipeline);
    const auto save = [&](std::size_t step) {
      const std::optional<Checkpoint> saved = pipeline.save();
      if (!saved) return;
      checkpoint_ = saved->bytes();
      saved_at_ = step;
    };
    if (checkpoint_.empty()) save(0);
    resumed_at_.push_back(saved_at_);
    is_killed = false;
    for (std::size_t step = saved_at_; step < end && !is_killed; ++step) {
      steps_.perform(pipeline, step);
      if (rarely(5)) save(step + 1);
      is_killed = step + 1 < end && rarely(3);
    }
    if (!is_killed) save(end);
  }
  ASSERT_EQ(saved_at_, end);
}

std::optional<std::string> RecordedRun::change_to(const std::string& sql) {
  Change change(checkpoint_, sql, {{"journal", folder_.path()}});
  EXPECT_FALSE(change.is_behind());
  if (!change.refusal().empty()) return std::nullopt;
  checkpoint_ = change.apply({}).bytes();
  sql_ = sql;
  return std::string(change.report());
}

void for_each_model(const std::function<void(Model&)>& trial) {
  const std::uint64_t first = setting("HEADWATER_SEED", 1);
  for (auto seed = first; seed < first + setting("HEADWATER_PLANS", kUsualPlans) / 2; ++seed) {
    Model model(seed);
    SCOPED_TRACE(fmt::format("HEADWATER_SEED={}\n{}", seed, model.sql));
    EXPECT_NO_THROW(trial(model));
    if (testing::Test::HasFailure()) return;
  }
}

}  // namespace headwater::test
