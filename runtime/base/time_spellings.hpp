#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/time_fields.hpp"

namespace hw {

enum class TimeDigits : std::uint8_t {
  any,     // 10:5 is five past ten, as in PostgreSQL
  padded,  // 10:5 and 2024-03-1 are refused, since they may have been cut short
};

// Reads the spellings of a time that can mean only one thing: ISO 8601, dates that start with the
// year, and those with a month's name. Only one such as "Feb 28 23:59:58" comes without a year.
std::optional<TimeFields> scan_time(std::string_view text, TimeDigits digits);

}  // namespace hw
