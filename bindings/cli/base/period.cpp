#include "bindings/cli/base/period.hpp"

#include <charconv>
#include <map>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {

using Duration = std::chrono::microseconds;

std::optional<Duration> parse_period(std::string_view flag, std::string_view text) {
  using namespace std::chrono_literals;
  if (text == "off") return std::nullopt;
  const std::map<std::string_view, Duration> units{{"ms", 1ms},
                                                   {"millisecond", 1ms},
                                                   {"milliseconds", 1ms},
                                                   {"s", 1s},
                                                   {"second", 1s},
                                                   {"seconds", 1s},
                                                   {"m", 1min},
                                                   {"min", 1min},
                                                   {"minute", 1min},
                                                   {"minutes", 1min},
                                                   {"h", 1h},
                                                   {"hour", 1h},
                                                   {"hours", 1h}};
  double count = 0;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  const auto unit = units.find(trimmed({end, text.end()}));
  if (unit == units.end() || !(count * unit->second > kShortestPeriod - 1us)) {
    refuse("{} must be 50ms or more, such as 10s, or off; not {}", flag, excerpt(text));
  }
  const auto period = count * unit->second;
  return period < kLongestPeriod ? std::chrono::round<Duration>(period) : kLongestPeriod;
}

}  // namespace hw::cli
