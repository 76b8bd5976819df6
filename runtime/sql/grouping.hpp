#pragma once

#include "runtime/sql/from_item.hpp"

// Planning a GROUP BY and its window.
namespace hw::sql {

// The clauses of a SELECT that a window needs. `where` is split at each AND.
struct Grouping {
  BoundExprs where;
  BoundExprs keys;    // as written, window columns included
  BoundExprs having;  // one condition, or none
  SqlLocation location = 0;
};

// Plans the FROM clause and then the window. The result has every key, aggregate and window column
// that `wanted` reads.
SelectBuilder plan_window(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                          const Grouping& grouping, const BoundExprs& wanted);

// Refuses any HOP or SESSION in `from` but `grouped`, which may be null: their columns exist only
// for groups.
void refuse_ungrouped_windows(const FromItem& from, const WindowSpec* grouped);

}  // namespace hw::sql
