#pragma once

#include "tests/support/property/bags.hpp"
#include "tests/support/scratch.hpp"

namespace headwater::test {

// A model's rows as a fixed list of calls: the lookup table, then batches, and last the end.
class Steps {
 public:
  explicit Steps(Model& model);

  std::size_t size() const { return batches_.size() + 2; }
  // Opens the sources of a new or restored pipeline.
  void open(Pipeline& pipeline);
  void perform(Pipeline& pipeline, std::size_t step) const;
  // The latest time of the rows before a step.
  Micros latest_before(std::size_t step) const;

 private:
  struct Batch {
    const ModelTable* table;
    std::size_t first;
    std::size_t end;
  };

  void push(Pipeline& pipeline, const Batch& batch) const;

  const Model& model_;
  std::vector<Batch> batches_;
  std::map<std::string, Source> sources_;
};

// A run with a journal, which is saved, and killed and resumed, at random steps.
class RecordedRun {
 public:
  // `record` is the option's value, or empty for no recording.
  RecordedRun(Model& model, Steps& steps, std::string record);

  // Goes on up to that step, saves and stops.
  void run_until(std::size_t end);
  // Has it go on with other SQL. Returns the report, or nothing if the change is refused.
  std::optional<std::string> change_to(const std::string& sql);

  Journal journal() const { return Journal(folder_.path()); }
  const std::vector<std::size_t>& resumed_at() const { return resumed_at_; }

 private:
  Model& model_;
  Steps& steps_;
  const std::string record_;
  const Scratch folder_;
  std::string sql_;
  std::string checkpoint_;
  std::size_t saved_at_ = 0;
  std::vector<std::size_t> resumed_at_;
};

// Calls `trial` for each of the seeded models.
void for_each_model(const std::function<void(Model&)>& trial);

}  // namespace headwater::test
