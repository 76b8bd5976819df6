#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw {

// Reads "3 months", "1 year 6 mons" or "2 quarters", up to 100 years. Nothing if a term has another
// unit.
std::optional<std::int64_t> parse_months(std::string_view text);

// Months count from January 1970. These work on local times.
std::int64_t month_at(Time local_time);
Time start_of_month(std::int64_t month);
// A day that the later month lacks becomes its last.
Time add_months(Time local_time, std::int64_t months);

}  // namespace hw
