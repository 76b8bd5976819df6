#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// The years 1 to 9999, in microseconds since the epoch.
inline constexpr std::int64_t kEarliestTime = -62'135'596'800'000'000;
inline constexpr std::int64_t kLatestTime = 253'402'300'799'999'999;

// Reads times as a table's time_unit, time_format and time_zone say they are spelt.
class TimeParser {
 public:
  explicit TimeParser(const Table& table);

  std::optional<std::int64_t> parse(std::string_view text) const;
  // ISO 8601 alone, whatever the table's options.
  std::optional<std::int64_t> parse_iso(std::string_view text) const;

  // What a bare whole number is multiplied by, or 0 if reading one takes more than that.
  std::int64_t scale() const { return format_.empty() && unit_ >= 3 ? kPowers[unit_ - 3] : 0; }

  // For text that `parse` refuses: why, and which option would help.
  std::string why_not(std::string_view text) const;
  // For text that it takes: a warning if the unit looks wrong all the same, else nothing.
  std::string doubt(std::string_view text) const;

 private:
  static constexpr std::int64_t kPowers[] = {1, 10, 100, 1'000, 10'000, 100'000, 1'000'000};

  std::string better_unit(std::string_view text) const;

  int unit_;  // as a power of ten of nanoseconds
  std::string format_;
  cctz::time_zone zone_;
  bool utc_;
};

}  // namespace hw::connectors
