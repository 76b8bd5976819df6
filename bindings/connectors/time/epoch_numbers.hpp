#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw::connectors {

// Reads times that are written as a count of some unit since 1970.
class EpochNumbers {
 public:
  // "s", "ms", "us" or "ns".
  explicit EpochNumbers(std::string_view unit);

  static bool is_number(std::string_view text);
  std::optional<Time> parse(std::string_view text) const;
  // What a whole number is multiplied by, or 0 if the unit is less than a microsecond.
  std::int64_t scale() const { return scale_; }

  // For a number that `parse` refuses: why, and which unit would fit.
  std::string why_not(std::string_view text) const;
  // For one that it takes: a warning if the unit looks wrong all the same, else nothing.
  std::string doubt(std::string_view text) const;

 private:
  std::string better_unit(std::string_view text) const;

  int unit_;  // as a power of ten of nanoseconds
  std::int64_t scale_;
};

}  // namespace hw::connectors
