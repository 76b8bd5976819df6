#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw::sql {

// How far a column can be from its row's time: low <= row time - column <= high. Only a column with
// such a range, a time column, can drive a window or join, as only then does the watermark bound
// it.
struct Timing {
  Duration low = 0;
  Duration high = 0;
  std::string_view why_not{};  // why it is not a time column; empty if it is one

  static Timing none(std::string_view why =
                         "only an event time or a window column that is "
                         "passed on unchanged is one") {
    return {0, 0, why};
  }

  bool is_time() const { return why_not.empty(); }
  // How far the column's watermark is behind that of its rows.
  Duration lag() const { return std::max<Duration>(high, 0); }

  // How far apart the times of rows with one value of the column can be.
  Duration spread() const { return high - low; }

  // The timing after an operator has made the row's time later by between `least` and `most`.
  Timing plus(Duration least, Duration most) const {
    constexpr Duration kFurthest = 10 * kLongestDuration;
    if (!is_time()) return *this;
    if (low + least < -kFurthest || high + most > kFurthest) {
      return none("it may lie more than 1000 years from its row's time");
    }
    return {low + least, high + most};
  }

  // The timing of a mixture of rows with this timing and rows with the other.
  Timing merged(const Timing& other) const {
    if (!is_time() || !other.is_time()) return is_time() ? other : *this;
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

}  // namespace hw::sql
