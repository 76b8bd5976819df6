#pragma once

#include "runtime/provenance/columnar/lineage.hpp"

namespace hw::engine {

// Orders rows as if they had been pushed one at a time. See TickClock.
using Tick = std::uint64_t;

// Borrowed rows on their way between operators. Filters and projections leave each row in its
// place, so the times, the lineage and the ticks pass through them untouched.
struct Batch {
  Views columns;
  const Time* times = nullptr;
  std::size_t size = 0;  // of the columns; at most kBatchRows
  Selection rows;        // those that are still in it, ascending
  Lineage* lineage = nullptr;
  RowNumbers ticks{};  // meaningless unless the query has an operator that merges by them
};

inline void append_ticks(Buffer<Tick>& ticks, const Batch& batch) {
  Tick* to = ticks.extend(batch.rows.size());
  if (batch.ticks.listed == nullptr && is_contiguous(batch.rows)) {
    return std::iota(to, to + batch.rows.size(), batch.ticks[batch.rows[0]]);
  }
  for (const std::uint32_t row : batch.rows) *to++ = batch.ticks[row];
}

}  // namespace hw::engine
