#include "bindings/connectors/time/time_parser.hpp"

#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "runtime/base/time_spellings.hpp"

namespace hw::connectors {

std::optional<Time> parse_plain_time(std::string_view text) {
  const std::optional<TimeFields> fields = scan_time(text, TimeDigits::padded);
  return fields ? fields->instant() : std::nullopt;
}

TimeParser::TimeParser(const TimeOptions& options, std::string column)
    : column_(std::move(column)),
      format_(options.time_format),
      numbers_(options.time_unit),
      local_times_(options) {
  if (format_.empty()) return;
  if (const std::string fault = pattern_.emplace(format_).fault(); !fault.empty()) {
    refuse("time_format cannot be {}: {}", excerpt(format_), fault);
  }
  if (const auto at = format_.find("%Y"); at != std::string::npos) {
    with_short_year_.emplace(std::string(format_).replace(at, 2, "%y"));
  }
}

std::optional<TimeFields> TimeParser::scan(std::string_view text) const {
  if (!pattern_) return scan_time(text, TimeDigits::padded);
  const std::optional<TimeFields> fields = pattern_->scan(text);
  return fields || !with_short_year_ ? fields : with_short_year_->scan(text);
}

LocalTimes::Resolved TimeParser::read(std::string_view text) const {
  if (const auto time = pattern_ ? std::nullopt : numbers_.parse(text)) return {time};
  const std::optional<TimeFields> fields = scan(text);
  return fields ? local_times_.resolve(*fields) : LocalTimes::Resolved();
}

std::optional<Time> TimeParser::parse(std::string_view text) {
  if (text == last_text_ && !text.empty()) return last_time_;
  const auto [time, is_guess] = read(text);
  if (!time) return std::nullopt;
  if (!has_checked_first_ || (is_guess && !has_warned_of_guess_)) warn(text, is_guess);
  if (with_short_year_ && !has_warned_of_year_ && !pattern_->scan(text)) warn_of_year(text, *time);
  if (local_times_.depends_on_order()) {
    local_times_.remember(*time);
  } else {
    last_text_.resize(text.size());
    text.copy(last_text_.data(), text.size());
    last_time_ = *time;
  }
  return time;
}

void TimeParser::warn(std::string_view text, bool is_guess) {
  const bool is_first = !std::exchange(has_checked_first_, true);
  has_warned_of_guess_ |= is_guess;
  std::string warning;
  if (is_guess) {
    warning = fmt::format(
        "{} is ambiguous, because clocks went back and showed it twice. Such times are taken as "
        "the earlier; say which is meant with the table option repeated_hour = 'earlier', 'later' "
        "or 'by order'",
        excerpt(text));
  } else if (is_first && pattern_ && !pattern_->has_day()) {
    warning = fmt::format("time_format {} has no day, so {} is taken as its first day",
                          excerpt(format_), excerpt(text));
  } else if (is_first && !pattern_ && EpochNumbers::is_number(text)) {
    warning = numbers_.doubt(text);
  }
  if (!warning.empty() && !column_.empty()) say(fmt::format("{}: {}", column_, warning));
}

void TimeParser::warn_of_year(std::string_view text, Time time) {
  has_warned_of_year_ = true;
  if (column_.empty()) return;
  say(
      fmt::format("{}: {} has a year of two digits, and is taken as {}. In time_format, %Y is a "
                  "year of four digits, and %y one of two",
                  column_, excerpt(text), format_time(time)));
}

std::string TimeParser::why_not(std::string_view text) const {
  const std::string shown = excerpt(text);
  if (const std::optional<TimeFields> fields = scan(text)) {
    TimeFields in_utc = *fields;
    in_utc.offset = 0;
    if (!fields->has_year() && !local_times_.supplies_year()) {
      return shown + " has no year; give the first row's with the table option time_year = '2024'";
    }
    if (!fields->offset && !fields->zone.empty() && local_times_.resolve(in_utc).time) {
      return fmt::format(
          "{} names the zone {}, which is not the table's at that time; set a table option such as "
          "time_zone = 'Europe/Berlin'",
          shown, excerpt(fields->zone));
    }
    return shown + " is not a real time in the years 1 to 9999, or its parts contradict each other";
  }
  if (pattern_) return fmt::format("{} is not a time in time_format {}", shown, excerpt(format_));
  if (EpochNumbers::is_number(text)) return numbers_.why_not(text);
  return shown +
         " is not a valid ISO 8601 time; for another spelling, set a table option such as "
         "time_format = '%d/%m/%Y %H:%M' (day first) or '%m/%d/%Y %H:%M' (month first)";
}

}  // namespace hw::connectors
