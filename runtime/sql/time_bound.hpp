#pragma once

#include <optional>

#include "runtime/sql/select_builder.hpp"

namespace hw::sql {

// The condition low <= right - left <= high on two time columns. An absent end is open.
struct TimeBound {
  BoundExprPtr left;
  BoundExprPtr right;
  std::optional<Duration> low;
  std::optional<Duration> high;
};

// Recognises a comparison of two timestamp columns, plus or minus constant intervals.
std::optional<TimeBound> read_time_bound(const BoundExpr& condition);

// Intersects the bounds that the conditions set between the inputs, giving one for each pair of
// columns.
std::vector<TimeBound> gather_bounds(const BoundExprs& conditions, const SelectBuilder& left,
                                     const SelectBuilder& right);
// Removes the conditions that `bound` replaces.
void erase_bound(BoundExprs& conditions, const TimeBound& bound, const SelectBuilder& left,
                 const SelectBuilder& right);

// Finds the narrowest bound, closed at both ends, between time columns of the two inputs, and
// removes the conditions that it replaces. If there is none, `ttl` bounds the rows' times, or else
// the join is refused.
TimeBound take_time_bound(BoundExprs& conditions, const SelectBuilder& left,
                          const SelectBuilder& right, std::optional<Duration> ttl,
                          SqlLocation location);

// The timings of a joined row's columns. That row's time is the later of its two rows' times or,
// for an unmatched row, the end of the range in which a partner was sought.
Timings timings_after(const TimeBound& bound, const SelectBuilder& left, const SelectBuilder& right,
                      bool keeps_unmatched);

}  // namespace hw::sql
