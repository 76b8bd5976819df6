#include "runtime/base/quantity.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "runtime/base/text.hpp"

namespace hw {
namespace {

void skip_spaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

}  // namespace

std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                           std::int64_t most) {
  const std::string lower = ascii_lower(text);
  std::string_view rest = lower;
  double total = 0;
  skip_spaces(rest);
  do {
    double count = 0;
    const auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), count, std::chars_format::fixed);
    if (error != std::errc()) return std::nullopt;
    rest.remove_prefix(end - rest.data());
    skip_spaces(rest);
    const std::string_view name = rest.substr(0, rest.find_first_of(" -.0123456789"));
    const auto unit = std::find_if(units.begin(), units.end(), [&](const Unit& candidate) {
      return std::count(candidate.names.begin(), candidate.names.end(), name) > 0;
    });
    if (name.empty() || unit == units.end()) return std::nullopt;
    total += count * static_cast<double>(unit->size);
    rest.remove_prefix(name.size());
    skip_spaces(rest);
  } while (!rest.empty());
  if (!(std::abs(total) <= static_cast<double>(most))) return std::nullopt;
  return std::llround(total);
}

}  // namespace hw
