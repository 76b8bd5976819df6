#pragma once

#include "runtime/operators/table.hpp"

namespace hw::engine {

struct OldestInput {
  InputId id;
  Time time;
};

// The operators of a plan, joined up, and what can be said of them together.
class Dataflow {
 public:
  // Each operator comes after its inputs.
  Dataflow(std::vector<std::unique_ptr<Operator>> operators, Context& context);

  std::span<Table* const> tables() const { return tables_; }
  Operator& at(std::size_t node) const { return *operators_[node]; }

  template <class Kind>
  std::vector<Kind*> all_of_type() const {
    std::vector<Kind*> found;
    for (const auto& op : operators_) {
      if (auto* wanted = dynamic_cast<Kind*>(op.get())) found.push_back(wanted);
    }
    return found;
  }

  // Comes before rows are offered to the table.
  void begin_push(const Table& table);
  // Takes the tables' watermarks through every operator, and sends the results to the feed.
  void advance();
  bool is_stalled() const;
  // Rows that leave their table's watermark below this give no result, and make no input expire.
  Time quiet_until() const;
  // No result that is still to come has an earlier time.
  Time watermark() const;

  std::size_t bytes_held() const;
  // All but `bytes_held`, which takes far longer to find.
  Stats counts(const Stream& stream) const;
  // Of every stream, with `bytes_held`.
  std::vector<Stats> stats() const;
  std::optional<OldestInput> oldest_input(const Stream& stream) const;
  // Names the stream that holds the most, and any partition that keeps it from letting go.
  std::string describe_memory() const;

  // False while an operator has stopped in the middle of a batch.
  bool can_save() const;
  // With the ancestry.
  void save_operators(Saver& saver);
  void load_operators(Loader& loader);
  // The same, with the outbox and the counts of results.
  void save(Saver& saver);
  void load(Loader& loader);

 private:
  // The operators from which a stream's counts are read.
  struct Counted {
    std::vector<const Operator*> inputs;
    const Operator* last = nullptr;
    const Table* table = nullptr;
  };

  Context& context_;
  std::vector<std::unique_ptr<Operator>> operators_;  // inputs first
  std::vector<Table*> tables_;
  std::vector<Counted> counted_;  // by stream
  bool gives_results_at_once_ = false;
  const Table* followed_ = nullptr;
};

}  // namespace hw::engine
