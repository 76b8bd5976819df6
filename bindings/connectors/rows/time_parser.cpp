#include "bindings/connectors/rows/time_parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

using MaybeTime = std::optional<std::int64_t>;

constexpr std::int64_t kSecond = 1'000'000;
constexpr std::array<std::string_view, 4> kUnitNames{"ns", "us", "ms", "s"};

MaybeTime in_range(std::int64_t time) {
  return time >= kEarliestTime && time <= kLatestTime ? MaybeTime(time) : std::nullopt;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : at_(text.begin()), end_(text.end()) {}

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }
  bool at_digit() const { return !done() && is_digit(*at_); }
  int digit() { return *at_++ - '0'; }

  bool skip(char byte) {
    if (done() || *at_ != byte) return false;
    ++at_;
    return true;
  }
  bool two_digits(int& value, int most) {
    if (end_ - at_ < 2 || !is_digit(at_[0]) || !is_digit(at_[1])) return false;
    value = (at_[0] - '0') * 10 + at_[1] - '0';
    at_ += 2;
    return value <= most;
  }

 private:
  const char* at_;
  const char* end_;
};

bool is_bare_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const auto digits = std::count_if(text.begin(), text.end(), is_digit);
  const auto points = std::count(text.begin(), text.end(), '.');
  return digits > 0 && points <= 1 && digits + points == std::ssize(text);
}

// In integers throughout: a double cannot hold every microsecond.
MaybeTime parse_number(std::string_view text, int unit) {
  Scanner scan(text);
  const bool negative = scan.skip('-');
  if (!negative) scan.skip('+');
  if (!scan.at_digit()) return std::nullopt;
  __int128 nanoseconds = 0;
  for (int digits = 0; scan.at_digit(); ++digits) {
    if (digits == 24) return std::nullopt;
    nanoseconds = nanoseconds * 10 + scan.digit();
  }
  scan.skip('.');
  for (int place = 0; place < unit; ++place) {
    nanoseconds = nanoseconds * 10 + (scan.at_digit() ? scan.digit() : 0);
  }
  while (scan.at_digit()) scan.digit();
  if (!scan.done() || nanoseconds > __int128{kLatestTime} * 1000 + 999) return std::nullopt;
  return in_range(
      static_cast<std::int64_t>(negative ? -((nanoseconds + 999) / 1000) : nanoseconds / 1000));
}

// Days since the epoch.
MaybeTime scan_date(Scanner& scan) {
  int century = 0, year = 0, month = 0, day = 0;
  if (!scan.two_digits(century, 99) || !scan.two_digits(year, 99)) return std::nullopt;
  const char mark = scan.rest().starts_with('/') ? '/' : '-';
  if (!scan.skip(mark) || !scan.two_digits(month, 12) || !scan.skip(mark) ||
      !scan.two_digits(day, 31)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(century * 100 + year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

bool scan_clock(Scanner& scan, int& seconds, int& microseconds) {
  int hour = 0, minute = 0, second = 0;
  if (!scan.two_digits(hour, 23) || !scan.skip(':') || !scan.two_digits(minute, 59)) return false;
  if (scan.skip(':')) {
    if (!scan.two_digits(second, 60)) return false;
    if (scan.skip('.') || scan.skip(',')) {
      if (!scan.at_digit()) return false;
      for (int place = 100'000; scan.at_digit(); place /= 10) microseconds += place * scan.digit();
    }
  }
  if (second == 60) microseconds = 0;  // a leap second is the start of the next minute
  seconds = hour * 3600 + minute * 60 + second;
  return true;
}

// Seconds east of UTC.
MaybeTime scan_offset(Scanner& scan) {
  scan.skip(' ');
  const std::string_view rest = scan.rest();
  if (rest == "Z" || rest == "z" || rest == "UTC" || rest == "GMT") return 0;
  const bool west = scan.skip('-');
  int hours = 0, minutes = 0;
  if ((!west && !scan.skip('+')) || !scan.two_digits(hours, 23)) return std::nullopt;
  if (!scan.done()) {
    scan.skip(':');
    if (!scan.two_digits(minutes, 59) || !scan.done()) return std::nullopt;
  }
  return (west ? -60 : 60) * (hours * 60 + minutes);
}

}  // namespace

TimeParser::TimeParser(const Table& table) {
  const auto* unit = std::find(kUnitNames.begin(), kUnitNames.end(), table.time_unit);
  if (unit == kUnitNames.end()) refuse("time_unit must be s, ms, us or ns");
  unit_ = 3 * static_cast<int>(unit - kUnitNames.begin());
  if (!cctz::load_time_zone(table.time_zone, &zone_)) {
    refuse("unknown time_zone {}", excerpt(table.time_zone));
  }
  utc_ = zone_ == cctz::utc_time_zone();
  if (table.time_format.find('%') != std::string::npos) format_ = table.time_format;
  if (const auto at = format_.find("%S.%f"); at != std::string::npos) {
    format_.replace(at, 5, "%E*S");
  }
  // cctz's %Y would take all the digits of 20240301.
  if (const auto at = format_.find("%Y%"); at != std::string::npos) format_.replace(at, 2, "%E4Y");
}

MaybeTime TimeParser::parse(std::string_view text) const {
  if (format_.empty()) {
    std::int64_t whole = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
    if (error == std::errc() && end == text.end() && scale() != 0) {
      return __builtin_mul_overflow(whole, scale(), &whole) ? std::nullopt : in_range(whole);
    }
    const MaybeTime time = parse_iso(text);
    return time ? time : parse_number(text, unit_);
  }
  // Seconds and the fraction come apart, as a year far out of range would overflow microseconds.
  cctz::time_point<cctz::seconds> seconds;
  cctz::detail::femtoseconds fraction;
  if (!cctz::detail::parse(format_, std::string(text), zone_, &seconds, &fraction)) return {};
  const std::int64_t whole = seconds.time_since_epoch().count();
  if (whole < kEarliestTime / kSecond || whole > kLatestTime / kSecond) return std::nullopt;
  return whole * kSecond + fraction.count() / 1'000'000'000;
}

MaybeTime TimeParser::parse_iso(std::string_view text) const {
  Scanner scan(text);
  const MaybeTime days = scan_date(scan);
  if (!days) return std::nullopt;
  int clock = 0, microseconds = 0;
  if (!scan.done()) {
    const bool separated = scan.skip('T') || scan.skip(' ') || scan.skip('t');
    if (!separated || !scan_clock(scan, clock, microseconds)) return std::nullopt;
  }
  std::int64_t seconds = *days * 86'400 + clock;
  if (!scan.done()) {
    const MaybeTime offset = scan_offset(scan);
    if (!offset) return std::nullopt;
    seconds -= *offset;
  } else if (!utc_) {
    seconds = zone_.lookup(cctz::civil_second() + seconds).pre.time_since_epoch().count();
  }
  return in_range(seconds * kSecond + microseconds);
}

// Advice, if another unit puts the number between 2001 and 2096.
std::string TimeParser::better_unit(std::string_view text) const {
  for (int unit = 0; unit <= 9; unit += 3) {
    const MaybeTime time = parse_number(text, unit);
    if (time && unit != unit_ && *time >= 1'000'000'000 * kSecond &&
        *time < 4'000'000'000 * kSecond) {
      return fmt::format("; it would fit the table option time_unit = '{}'", kUnitNames[unit / 3]);
    }
  }
  return {};
}

std::string TimeParser::why_not(std::string_view text) const {
  if (!format_.empty()) {
    return fmt::format("{} is not a time in time_format {}", excerpt(text), excerpt(format_));
  }
  if (is_bare_number(text)) {
    return fmt::format("{} is outside the years 1 to 9999 with time_unit = '{}'{}", excerpt(text),
                       kUnitNames[unit_ / 3], better_unit(text));
  }
  return fmt::format(
      "{} is not a valid ISO 8601 time; for another spelling, set a table option such as "
      "time_format = '%d/%m/%Y %H:%M' (day first) or '%m/%d/%Y %H:%M' (month first)",
      excerpt(text));
}

std::string TimeParser::doubt(std::string_view text) const {
  if (!format_.empty() || !is_bare_number(text)) return {};
  std::string advice = better_unit(text);
  const std::size_t digits = std::min(text.find('.'), text.size());
  if (digits == 5 && text[0] == '4' && unit_ == 9) {
    advice = "; if it counts days, as a spreadsheet does, save the column as dates";
  } else if (text.size() == 8 && text.starts_with("20") &&
             parse_iso(
                 fmt::format("{}-{}-{}", text.substr(0, 4), text.substr(4, 2), text.substr(6)))) {
    advice = "; if it is a date, set the table option time_format = '%Y%m%d'";
  }
  if (advice.empty()) return {};
  return fmt::format("{} is a time in 1970 with time_unit = '{}'{}", excerpt(text),
                     kUnitNames[unit_ / 3], advice);
}

}  // namespace hw::connectors
