#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw {

// The first argument of extract and date_trunc, which the binder passes to them as a BIGINT.
enum class TimeField : std::int64_t {
  // For both functions:
  microsecond,
  millisecond,
  second,
  minute,
  hour,
  day,
  week,
  month,
  quarter,
  year,
  // For extract only:
  dow,
  isodow,
  doy,
  isoyear,
  epoch,
};

// The built-in that gives the days of an interval or of its text, for extract's third argument.
inline constexpr std::string_view kIntervalDays = "interval days";

std::optional<TimeField> find_time_field(std::string_view name);
std::string_view time_field_name(TimeField field);

// What extract gives, without any fraction.
std::int64_t time_field(TimeField field, Time time);

}  // namespace hw
