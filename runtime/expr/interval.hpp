#pragma once

#include <cstdint>
#include <string_view>

namespace hw {

// The whole days in the terms of an INTERVAL's text that count days or weeks. '1.5 days' has one,
// and '36 hours' none.
std::int64_t days_written(std::string_view text);

}  // namespace hw
