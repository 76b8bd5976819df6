#pragma once

#include "runtime/operators/context.hpp"
#include "runtime/state/held_rows.hpp"

namespace hw::engine {

// The rows of one input while they wait for the watermark, and the ticks at which they came.
class OrderedInput {
 public:
  OrderedInput(std::span<const Type> types, std::size_t time_column) : rows(types, time_column) {}

  void add(const Batch& batch, const Context& context) {
    rows.add(batch);
    if (context.merges_by_tick()) append_ticks(arrival_ticks_, batch);
  }

  // 0 for a row of an earlier call.
  Tick arrival_of(std::uint32_t row) const {
    const std::size_t first_new = rows.size() - arrival_ticks_.size();
    return row < first_new ? 0 : arrival_ticks_[row - first_new];
  }
  Ref ref_of(std::uint32_t row) const { return rows.refs().empty() ? kNoRef : rows.refs()[row]; }

  // Once all the rows that were due by `frontier` have been taken. It renumbers the others.
  void end_call(Time frontier) {
    arrival_ticks_.clear();
    Buffer<std::uint32_t> kept;
    frontier == kEndOfTime ? rows.clear() : void(rows.compact(kept));
  }

  HeldRows rows;

 private:
  Buffer<Tick> arrival_ticks_;  // of the last rows
};

}  // namespace hw::engine
