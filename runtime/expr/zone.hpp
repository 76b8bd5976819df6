#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"

namespace hw {

// An IANA time zone. A local time is represented as the Time at which a clock in UTC shows the same
// date and time.
class TimeZone {
 public:
  // Gives nothing for text that is not an IANA name, or whose meaning depends on the host.
  static std::optional<TimeZone> find(std::string_view name);

  Time to_local(Time time) const;
  // The first instant at which clocks show `local_time` or, if they skip it, jump past it.
  Time from_local(Time local_time) const;
  // False if a clock change repeats or skips it.
  bool occurs_once(Time local_time) const;

  // Days count from 1970-01-01.
  Time midnight(std::int64_t day) const { return from_local(day * kDay); }
  std::int64_t day_at(Time time) const;

  // The instants at which the offset from UTC changes, up to about 400 years ahead.
  std::vector<Time> transitions() const;

 private:
  cctz::time_zone zone_;
};

// Division that rounds down, also for negative numbers.
constexpr std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return floor_to(number, divisor) / divisor;
}

inline cctz::civil_second to_civil(Time local_time) {
  return cctz::civil_second() + floor_divide(local_time, kSecond);
}

inline Time from_civil(cctz::civil_second civil) {
  return (civil - cctz::civil_second()) * kSecond;
}

}  // namespace hw
