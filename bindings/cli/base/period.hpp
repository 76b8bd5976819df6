#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace hw::cli {

inline constexpr std::chrono::microseconds kShortestPeriod = std::chrono::milliseconds(50);
inline constexpr std::chrono::microseconds kLongestPeriod = std::chrono::days(365);

// The value of a flag that says how often to do something. Nothing for "off".
std::optional<std::chrono::microseconds> parse_period(std::string_view flag, std::string_view text);

}  // namespace hw::cli
