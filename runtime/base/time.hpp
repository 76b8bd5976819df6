#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace hw {

using Time = std::int64_t;      // microseconds since the Unix epoch
using Duration = std::int64_t;  // microseconds

inline constexpr Duration kMillisecond = 1000;
inline constexpr Duration kSecond = 1000 * kMillisecond;
inline constexpr Duration kMinute = 60 * kSecond;
inline constexpr Duration kHour = 60 * kMinute;
inline constexpr Duration kDay = 24 * kHour;

inline constexpr Time kNoTime = std::numeric_limits<Time>::min();
inline constexpr Time kEndOfTime = std::numeric_limits<Time>::max();

// Event times lie in the years 1 to 9999, which RFC 3339 can spell. With durations bounded too,
// the sum of a time and a few durations cannot overflow.
inline constexpr Time kEarliestTime = -62'135'596'800 * kSecond;
inline constexpr Time kLatestTime = 253'402'300'800 * kSecond - 1;
inline constexpr Duration kLongestDuration = 36'525 * kDay;

constexpr std::optional<Time> in_range(Time time) {
  return time >= kEarliestTime && time <= kLatestTime ? std::optional(time) : std::nullopt;
}

// Whether a time from a checkpoint or another worker is safe to do arithmetic on. The range is
// wider than that of event times, because windows and joins add durations to those.
constexpr bool is_plausible(Time time) { return time > kNoTime / 4 && time < kEndOfTime / 4; }

// Moves a watermark, leaving "none yet" and "ended" as they are.
constexpr Time shifted(Time watermark, Duration by) {
  return watermark == kNoTime || watermark == kEndOfTime ? watermark : watermark + by;
}

// The greatest multiple of `step` that is not after `time`.
constexpr Time floor_to(Time time, Duration step) {
  const Duration rest = time % step;
  return time - (rest < 0 ? rest + step : rest);
}

// Reads "10 seconds", "1.5h", "1 day 2 hours" or "-50ms". Every number needs a unit of fixed
// length, from microseconds to weeks.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

// RFC 3339, in UTC.
std::string format_time(Time time);

}  // namespace hw
