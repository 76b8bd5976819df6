#include "bindings/cli/base/period.hpp"

#include <charconv>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "runtime/base/time.hpp"

namespace hw::cli {

std::optional<std::chrono::microseconds> parse_period(std::string_view flag,
                                                      std::string_view text) {
  if (text == "off") return std::nullopt;
  std::chrono::duration<double, std::micro> period(parse_duration(text).value_or(0));
  if (period.count() == 0) {
    // Here a count may also have an exponent, or be too large for a duration.
    double count = 0;
    const char* const end = std::from_chars(text.begin(), text.end(), count).ptr;
    const std::string unit(trimmed({end, text.end()}));
    period = count * std::chrono::microseconds(parse_duration("1" + unit).value_or(0));
  }
  if (!(period.count() > kShortestPeriod.count() - 1)) {
    refuse("{} must be 50ms or more, such as 10s, or off; not {}", flag, excerpt(text));
  }
  return period < kLongestPeriod ? std::chrono::round<std::chrono::microseconds>(period)
                                 : kLongestPeriod;
}

}  // namespace hw::cli
