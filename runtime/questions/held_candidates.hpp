#pragma once

#include <functional>
#include <unordered_map>

#include "runtime/operators/operator.hpp"

namespace hw::questions {

// The candidates that have entered an operator by one input, and that it may still hold. It pins
// them, so it knows them by their references even after the operator has let go.
class HeldCandidates {
 public:
  using Visit = std::function<void(Views columns, std::uint32_t row, Time time, engine::Ref ref)>;

  HeldCandidates(engine::Ancestry& ancestry, std::span<const Type> types, bool notes_uses)
      : ancestry_(ancestry), cells_(types), notes_uses_(notes_uses) {}

  bool empty() const { return refs_.empty(); }
  // Sweeping no more often keeps its cost in proportion to the rows.
  bool is_due_a_sweep() const { return refs_.size() >= 2 * kept_by_sweep_ + kBatchRows; }

  void add(const engine::Batch& batch, Selection rows);
  // The operator has made a row of this one.
  void note_use(engine::Ref ref);
  // Forgets those that were used or are not among `held`, which ascend. Visits those that were let
  // go unused.
  void sweep(engine::Refs held, const Visit& unused);
  void for_each(const Visit& visit) const;

 private:
  engine::Ancestry& ancestry_;
  Columns cells_;
  Buffer<Time> times_;
  Buffer<engine::Ref> refs_;
  bool notes_uses_;
  std::unordered_map<engine::Ref, bool> is_used_;
  std::size_t kept_by_sweep_ = 0;
};

}  // namespace hw::questions
