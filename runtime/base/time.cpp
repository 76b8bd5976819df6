#include "runtime/base/time.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "runtime/base/quantity.hpp"

namespace hw {
namespace {

constexpr std::array<Unit, 7> kUnits{{
    {7 * kDay, {"week", "weeks", "w"}},
    {kDay, {"day", "days", "d"}},
    {kHour, {"hour", "hours", "h", "hr", "hrs"}},
    {kMinute, {"minute", "minutes", "m", "min", "mins"}},
    {kSecond, {"second", "seconds", "s", "sec", "secs"}},
    {kMillisecond, {"millisecond", "milliseconds", "ms"}},
    {1, {"microsecond", "microseconds", "us"}},
}};

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  return parse_quantity(text, kUnits, kLongestDuration);
}

std::string format_duration(Duration duration) {
  if (duration == 0) return "0 seconds";
  const Unit* unit = &kUnits[1];
  while (duration % unit->size != 0) ++unit;
  const std::int64_t count = duration / unit->size;
  return fmt::format("{} {}", count, unit->names[std::abs(count) == 1 ? 0 : 1]);
}

}  // namespace hw
