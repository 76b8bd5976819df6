#pragma once

#include <optional>

#include "runtime/sql/flow.hpp"

namespace hw::sql {

// Says that low <= right - left <= high.
struct TimeBound {
  TermPtr left;
  TermPtr right;
  std::optional<Duration> low;
  std::optional<Duration> high;
};

// Reads a comparison of two timestamp columns, give or take fixed intervals.
std::optional<TimeBound> read_time_bound(const Term& condition);

// Finds the narrowest closed bound between time columns of the two flows, and removes the
// conditions that it stands for. Refuses if there is none.
TimeBound take_time_bound(Terms& conditions, const Flow& left, const Flow& right, Place place);

// The timings of a joined row's columns. Its time is the later parent's or, for an unmatched row,
// the end of its search.
std::vector<std::pair<TermPtr, Timing>> timings_after(const TimeBound& bound, const Flow& left,
                                                      const Flow& right, bool keeps_unmatched);

}  // namespace hw::sql
