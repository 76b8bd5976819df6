#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hw {

struct Unit {
  std::int64_t size;
  std::array<std::string_view, 5> names;  // in lower case
};

// Adds up numbers that each have a unit, as in "1 hour 30 min". Gives nothing for other text, or
// for an amount beyond ±`most`.
std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                           std::int64_t most);

}  // namespace hw
