#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "runtime/base/time.hpp"

// Saying how long an operator holds its rows, for `headwater check`.
namespace hw::sql {

// What the `lateness` of the tables upstream means for some rows.
struct Lateness {
  Duration of_watermark = 0;  // how far it keeps their watermark behind the latest event time
  Duration waited = 0;        // how much of that every row has already spent in an operator

  // How much longer one of these rows is held by an operator that waits for `other`'s watermark.
  Duration wait_for(const Lateness& other) const {
    return std::max<Duration>(other.of_watermark - waited, 0);
  }
  // Of the rows that such an operator emits when their own watermark has come.
  Lateness after_waiting() const { return {of_watermark, of_watermark}; }
  // Of a union or a join of two streams.
  Lateness merged(const Lateness& other) const {
    return {std::max(of_watermark, other.of_watermark), std::min(waited, other.waited)};
  }
};

// A duration that may be a microsecond off a round one: "just under 1 hour".
std::string describe_offset(Duration offset);

// ", plus ..." for each of `lag` and `lateness` that is not zero. With lateness, it ends with the
// total, if the operator's `own` time to hold a row has a bound.
std::string describe_delays(Duration lag, Duration lateness, std::optional<Duration> own = {});

// How long an operator keeps what it knows of a key.
std::string describe_ttl(std::optional<Duration> ttl);

}  // namespace hw::sql
