#pragma once

#include "runtime/provenance/columnar/lineage.hpp"

namespace hw::engine {

// Borrowed rows on their way between operators. Filters and projections leave each row in its
// place, so the times and the lineage pass through them untouched.
struct Batch {
  Views columns;
  const Time* times = nullptr;
  std::size_t size = 0;  // of the columns; at most kBatchRows
  Selection rows;        // those that are still in it, ascending
  Lineage* lineage = nullptr;
};

}  // namespace hw::engine
