#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hw {

// What extract and date_trunc take first. The planner passes it to them as a BIGINT.
enum class TimeField : std::int64_t {
  // These can be truncated to.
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
  // These can only be extracted.
  dow,
  isodow,
  doy,
  isoyear,
  epoch,
};

std::optional<TimeField> find_time_field(std::string_view name);
std::string_view time_field_name(TimeField field);

}  // namespace hw
