#pragma once

#include "runtime/change/succession.hpp"

namespace hw::change {

// How long an operator is affected by the rows that it, or one upstream, missed by starting empty.
struct Reach {
  // The time from which its rows are right, if the tables had come to `latest` before the start.
  Time right_from(Time latest) const;
  // The same for all that it has yet to give, once the tables have come to `watermark`.
  bool is_right(Time latest, Time watermark) const {
    return right_from(latest) <= shifted(watermark, -delay);
  }

  bool misses_rows = false;
  bool is_bounded = true;
  Duration length = 0;  // from the time of a missed row to that of the last row that it affects
  Duration delay = 0;   // of its watermark behind the tables'
  Duration ahead = 0;   // the most by which a window column lies after its row's time
};

// By node of the changed query.
std::vector<Reach> reaches_of(const sql::BoundQuery& changed, const Succession& succession);

}  // namespace hw::change
