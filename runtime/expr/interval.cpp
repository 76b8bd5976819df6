#include "runtime/expr/interval.hpp"

#include <algorithm>
#include <string>

#include "runtime/expr/builtin.hpp"
#include "runtime/expr/casts.hpp"

namespace hw {
namespace {

// Respells a final "1:30:15" as "1h30m15s". As in PostgreSQL, two numbers are hours and minutes,
// unless the second has a fraction: "1:30.5" is minutes and seconds.
std::string with_units(std::string_view text) {
  text = trimmed(text);
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::string(text);
  const std::size_t clock_at = text.rfind(' ', colon) + 1;
  const std::string_view clock = text.substr(clock_at);
  const bool lacks_hours = colon == text.rfind(':') && text.find('.', colon) != std::string::npos;
  std::string_view units = lacks_hours ? "ms" : "hms";
  std::string spelt(text.substr(0, clock_at));
  for (const char letter : clock) {
    if (letter != ':') {
      spelt += letter;
      continue;
    }
    if (units.size() == 1) return {};
    spelt += units.front();
    units.remove_prefix(1);
    if (clock.starts_with('-')) spelt += '-';
  }
  return spelt + units.front();
}

}  // namespace

std::optional<Duration> parse_interval(std::string_view text) {
  return parse_duration(with_units(text));
}

std::int64_t days_written(std::string_view text) {
  constexpr std::string_view kNotUnit = " -.0123456789";
  const std::string spelt = with_units(text);
  std::int64_t days = 0;
  for (std::string_view rest = spelt; !rest.empty();) {
    const std::size_t unit_at = std::min(rest.find_first_not_of(kNotUnit), rest.size());
    const std::string_view term = rest.substr(0, rest.find_first_of(kNotUnit, unit_at));
    if (parse_duration("1" + std::string(term.substr(unit_at))) >= kDay) {
      days += parse_duration(term).value_or(0) / kDay;
    }
    rest.remove_prefix(term.size());
  }
  return days;
}

}  // namespace hw
