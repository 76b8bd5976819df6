#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"

namespace hw {

// A time zone's clock. A reading of it is written as the time at which UTC's clock reads the same.
class LocalClock {
 public:
  // Takes an IANA name. Gives nothing for other text, or for a name that depends on the host.
  static std::optional<LocalClock> find(std::string_view name);

  Time reading_at(Time time) const;
  // When the clock first shows the reading, or jumps past it.
  Time time_of(Time reading) const;

  // Days count from 1970-01-01.
  Time midnight(std::int64_t day) const { return time_of(day * kDay); }
  std::int64_t day_at(Time time) const;

  // When the clock was or will be changed, for about 400 years ahead.
  std::vector<Time> changes() const;

 private:
  cctz::time_zone zone_;
};

// Rounds down, also below zero.
constexpr std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return floor_to(number, divisor) / divisor;
}

inline cctz::civil_second civil_of(Time reading) {
  return cctz::civil_second() + floor_divide(reading, kSecond);
}

inline Time reading_of(cctz::civil_second civil) {
  return (civil - cctz::civil_second()) * kSecond;
}

}  // namespace hw
