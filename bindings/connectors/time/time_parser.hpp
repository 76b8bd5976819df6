#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bindings/connectors/time/epoch_numbers.hpp"
#include "bindings/connectors/time/local_times.hpp"
#include "runtime/base/time_pattern.hpp"

namespace hw::connectors {

// A time that needs no option to be read, as UTC unless it has an offset. Never a bare number.
std::optional<Time> parse_plain_time(std::string_view text);

// Reads the times of one column, in the order of its rows.
class TimeParser {
 public:
  // Its warnings start with `column`. Without one it gives none.
  explicit TimeParser(const TimeOptions& options, std::string column = {});

  std::optional<Time> parse(std::string_view text);
  // Whether `parse` would take it.
  bool accepts(std::string_view text) const { return read(text).time.has_value(); }
  // For text that `parse` refuses: why, and which option would help.
  std::string why_not(std::string_view text) const;

  // What a bare whole number is multiplied by, or 0 if reading one takes more than that.
  std::int64_t scale() const { return pattern_ ? 0 : numbers_.scale(); }
  LocalTimes& local_times() { return local_times_; }
  const LocalTimes& local_times() const { return local_times_; }

 private:
  std::optional<TimeFields> scan(std::string_view text) const;
  LocalTimes::Resolved read(std::string_view text) const;
  void warn(std::string_view text, bool is_guess);
  void warn_of_year(std::string_view text, Time time);

  std::string column_;
  std::string format_;
  std::optional<TimePattern> pattern_;
  std::optional<TimePattern> with_short_year_;  // the same with %y, if it has %Y
  EpochNumbers numbers_;
  LocalTimes local_times_;
  bool has_checked_first_ = false;
  bool has_warned_of_guess_ = false;
  bool has_warned_of_year_ = false;

  // Times often repeat, and comparing is cheaper than parsing.
  std::string last_text_;
  Time last_time_ = 0;
};

}  // namespace hw::connectors
