#pragma once

#include <algorithm>

#include "runtime/sql/bound_expr.hpp"

namespace hw::questions {

// Both ends count. kNoTime and kEndOfTime leave an end open.
struct TimeRange {
  static TimeRange none() { return {kEndOfTime, kNoTime}; }

  bool is_empty() const { return first > last; }
  bool contains(Time time) const { return first <= time && time <= last; }
  TimeRange within(const TimeRange& other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
  // The least range that has both.
  TimeRange with(const TimeRange& other) const {
    if (is_empty() || other.is_empty()) return is_empty() ? other : *this;
    return {std::min(first, other.first), std::max(last, other.last)};
  }
  TimeRange moved(Duration at_first, Duration at_last) const {
    return is_empty() ? *this : TimeRange{shifted(first, at_first), shifted(last, at_last)};
  }

  Time first = kNoTime;
  Time last = kEndOfTime;
};

// The times that the column at `place` can have in a row that passes `condition`, whose columns are
// known by place. It may be too wide, but is never too narrow.
TimeRange range_of(const sql::BoundExpr& condition, std::size_t place);
// The condition that the column lies in the range. Null if that says nothing.
sql::BoundExprPtr lies_in(std::size_t place, const TimeRange& range);

// The times of the rows in those windows whose start, end and time lie in these ranges.
TimeRange times_in_windows(const sql::WindowSpec& window, const std::array<TimeRange, 3>& columns);
// The values of a TUMBLE's column for rows with these times.
TimeRange windows_at(const sql::BoundExpr& window_column, const TimeRange& times);

}  // namespace hw::questions
