#include <charconv>

#include "runtime/base/time_pattern.hpp"
#include "runtime/base/time_scanner.hpp"

namespace hw {
namespace {

// The directives that are a number.
struct NumberField {
  char directive;
  int TimeFields::*field;
  std::size_t fewest_digits, most_digits;
  int low, high;
};
constexpr NumberField kNumberFields[] = {
    {'Y', &TimeFields::year, 4, 4, 0, 9999},       {'m', &TimeFields::month, 1, 2, 1, 12},
    {'d', &TimeFields::day, 1, 2, 1, 31},          {'H', &TimeFields::hour, 1, 2, 0, 23},
    {'M', &TimeFields::minute, 1, 2, 0, 59},       {'S', &TimeFields::second, 1, 2, 0, 60},
    {'I', &TimeFields::hour, 1, 2, 1, 12},         {'y', &TimeFields::year, 2, 2, 0, 99},
    {'j', &TimeFields::day_of_year, 1, 3, 1, 366}, {'G', &TimeFields::iso_year, 4, 4, 0, 9999},
    {'g', &TimeFields::iso_year, 2, 2, 0, 99},     {'V', &TimeFields::iso_week, 1, 2, 1, 53},
    {'U', &TimeFields::sunday_week, 1, 2, 0, 53},  {'W', &TimeFields::monday_week, 1, 2, 0, 53},
    {'u', &TimeFields::weekday, 1, 1, 1, 7},       {'w', &TimeFields::weekday, 1, 1, 0, 6},
};

bool scan_number(char directive, TimeScanner& scan, TimeFields& fields) {
  for (const NumberField& number : kNumberFields) {
    if (number.directive != directive) continue;
    return scan.number(fields.*number.field, number.fewest_digits, number.most_digits, number.low,
                       number.high);
  }
  return false;
}

bool scan_seconds_since_epoch(TimeScanner& scan, TimeFields& fields) {
  const std::string_view text = scan.rest();
  std::int64_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || seconds < kEarliestTime / kSecond ||
      seconds > kLatestTime / kSecond) {
    return false;
  }
  scan = TimeScanner({end, text.end()});
  fields.since_epoch = seconds * kSecond;
  return true;
}

// As POSIX has it, 69 is 1969 and 68 is 2068.
int with_century(int year) { return year + (year < 69 ? 2000 : 1900); }

}  // namespace

std::optional<TimeFields> TimePattern::scan(std::string_view text) const {
  TimeScanner scan(text);
  TimeFields fields;
  int century = TimeFields::kAbsent;
  bool has_short_year = false, is_before_epoch = false;
  for (const auto [directive, byte] : steps_) {
    bool fits = true;
    if (directive == kLiteral) {
      fits = scan.skip(byte);
    } else if (directive == kSpaces) {
      scan.skip_spaces();
    } else if (directive == kFraction) {
      fits = !scan.skip(byte) || scan.fraction(fields);
    } else if (directive == 'f') {
      fits = scan.fraction(fields);
    } else if (directive == 'a') {
      fits = scan.weekday_name(fields);
    } else if (directive == 'b') {
      fits = scan.month_name(fields);
    } else if (directive == 'p') {
      fits = scan.am_or_pm(fields);
    } else if (directive == 'z') {
      // A %Z just before it has taken all of GMT+0100.
      fits = scan.offset(fields) || fields.offset || (scan.zone_name(fields) && fields.offset);
    } else if (directive == 'Z') {
      // Zones without an abbreviation are written as an offset.
      fits = scan.zone_name(fields) || scan.offset(fields);
    } else if (directive == 'C') {
      fits = scan.number(century, 2, 2, 0, 99);
    } else if (directive == 's') {
      is_before_epoch = scan.rest().starts_with('-');
      fits = scan_seconds_since_epoch(scan, fields);
    } else {
      fits = scan_number(directive, scan, fields);
      has_short_year |= directive == 'y';
      if (directive == 'g') fields.iso_year = with_century(fields.iso_year);
    }
    if (!fits) return std::nullopt;
  }
  if (!scan.done()) return std::nullopt;
  if (has_short_year) {
    fields.year =
        century == TimeFields::kAbsent ? with_century(fields.year) : century * 100 + fields.year;
  }
  if (fields.since_epoch) {
    *fields.since_epoch += is_before_epoch ? -fields.microsecond : fields.microsecond;
    fields.offset = 0;
  }
  return fields;
}

}  // namespace hw
