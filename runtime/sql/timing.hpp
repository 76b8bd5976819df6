#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw::sql {

// What is known about a column: low <= (its row's time - the column) <= high. A column with no
// such range is not a time column.
struct Timing {
  Duration low = 0;
  Duration high = 0;
  std::string_view why_not{};  // empty for a time column

  static Timing none(std::string_view why =
                         "only an event time or a window column that is "
                         "passed on unchanged is one") {
    return {0, 0, why};
  }

  bool is_time() const { return why_not.empty(); }
  Duration lag() const { return std::max<Duration>(high, 0); }

  // After the row's time has moved on by `least` to `most`.
  Timing plus(Duration least, Duration most) const {
    constexpr Duration kFurthest = 10 * kLongestDuration;
    if (!is_time()) return *this;
    if (low + least < -kFurthest || high + most > kFurthest) {
      return none("it may lie more than 1000 years from its row's time");
    }
    return {low + least, high + most};
  }

  // For rows that are of either kind.
  Timing merged(const Timing& other) const {
    if (!is_time() || !other.is_time()) return is_time() ? other : *this;
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

}  // namespace hw::sql
