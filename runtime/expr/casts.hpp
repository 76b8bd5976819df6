#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw {

// Without the white space at its ends, which casts from TEXT ignore.
std::string_view trimmed(std::string_view text);

struct WrittenTime {
  Time time = 0;  // as if in UTC, if it has no offset
  bool has_offset = false;
};

// Reads what a cast from TEXT to TIMESTAMP takes.
std::optional<WrittenTime> parse_timestamp(std::string_view text);

}  // namespace hw
