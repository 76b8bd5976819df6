#include "runtime/base/time_scanner.hpp"

#include <algorithm>
#include <array>

namespace hw {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"sunday",   "monday", "tuesday", "wednesday",
                                                    "thursday", "friday", "saturday"};

bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

}  // namespace

bool TimeScanner::skip_word(std::string_view word) {
  const auto is_same = [](char wanted, char byte) {
    return wanted == (is_letter(byte) ? byte | 0x20 : byte);
  };
  if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin(), is_same)) {
    return false;
  }
  rest_.remove_prefix(word.size());
  return true;
}

void TimeScanner::skip_spaces() {
  while (!done()) {
    if (rest_[0] == ' ' || (rest_[0] >= '\t' && rest_[0] <= '\r')) {
      rest_.remove_prefix(1);
    } else if (static_cast<unsigned char>(rest_[0]) < 0x80 ||
               (!skip_word("\u00A0") && !skip_word("\u202F"))) {  // Java writes this before AM
      return;
    }
  }
}

bool TimeScanner::fraction(TimeFields& fields) {
  const std::size_t count = digits();
  if (count == 0) return false;
  fields.microsecond = 0;
  for (std::size_t place = 0; place < 6; ++place) {
    fields.microsecond = fields.microsecond * 10 + (place < count ? rest_[place] - '0' : 0);
  }
  rest_.remove_prefix(count);
  return true;
}

bool TimeScanner::month_name(TimeFields& fields) {
  for (std::size_t month = 0; month < kMonths.size(); ++month) {
    const std::string_view name = kMonths[month];
    if (!skip_word(name.substr(0, 3))) continue;
    if (!skip_word(name.substr(3)) && name == "september") skip_word("t");
    fields.month = static_cast<int>(month + 1);
    return true;
  }
  return false;
}

bool TimeScanner::weekday_name(TimeFields& fields) {
  for (std::size_t day = 0; day < kWeekdays.size(); ++day) {
    if (!skip_word(kWeekdays[day].substr(0, 3))) continue;
    skip_word(kWeekdays[day].substr(3));
    fields.weekday = static_cast<int>(day);
    return true;
  }
  return false;
}

bool TimeScanner::am_or_pm(TimeFields& fields) {
  if (rest_.size() > 2 && is_letter(rest_[1]) && is_letter(rest_[2])) return false;  // America/
  const bool is_morning = skip_word("am") || skip_word("a.m.");
  if (!is_morning && !skip_word("pm") && !skip_word("p.m.")) return false;
  fields.half_day = is_morning ? 0 : 1;
  return true;
}

bool TimeScanner::offset(TimeFields& fields) {
  if (rest_.size() > 1 && is_letter(rest_[1])) return false;
  if (!skip('Z') && !skip('z')) return signed_offset(fields, 2);
  fields.offset = 0;
  return true;
}

bool TimeScanner::signed_offset(TimeFields& fields, std::size_t fewest_digits) {
  TimeScanner ahead = *this;
  const bool is_west = ahead.skip('-');
  int hours = 0, minutes = 0, seconds = 0;
  if ((!is_west && !ahead.skip('+')) || !ahead.number(hours, fewest_digits, 2, 0, 23)) return false;
  for (int* part : {&minutes, &seconds}) {
    *this = ahead;
    ahead.skip(':');
    if (!ahead.number(*part, 2, 2, 0, 59)) ahead = *this;
  }
  *this = ahead;
  fields.offset = (is_west ? -1 : 1) * (hours * kHour + minutes * kMinute + seconds * kSecond);
  return true;
}

bool TimeScanner::zone_name(TimeFields& fields) {
  std::size_t size = std::find_if_not(rest_.begin(), rest_.end(), is_letter) - rest_.begin();
  if (size == 0) return false;
  const bool is_place = rest_.substr(size).starts_with('/');
  while (is_place && size < rest_.size() &&
         (is_letter(rest_[size]) ||
          std::string_view("/_-+0123456789").find(rest_[size]) != std::string_view::npos)) {
    ++size;
  }
  const std::string_view name = rest_.substr(0, size);
  rest_.remove_prefix(size);
  if (name != "UTC" && name != "GMT" && name != "UT" && name != "Z") {
    fields.zone = name;
  } else if (!signed_offset(fields, 1) && !fields.offset) {
    fields.offset = 0;
  }
  return true;
}

}  // namespace hw
