#pragma once

#include "runtime/sql/source.hpp"

// Planning a GROUP BY and its window.
namespace hw::sql {

struct Grouping {
  Terms where;
  Terms keys;  // as written, window columns included
  TermPtr having;
  Place place = 0;
};

// Plans the source, then its window. The flow has all that `wanted` reads of a group.
Flow plan_window(Draft& draft, std::uint32_t stream, const Source& source, const Grouping& grouping,
                 const Terms& wanted);

// Refuses a HOP or SESSION in `source` other than `grouped`, which may be null.
void refuse_ungrouped_windows(const Source& source, const Windowing* grouped);

}  // namespace hw::sql
