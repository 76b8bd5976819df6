#include "runtime/expr/time_template.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "runtime/base/text.hpp"
#include "runtime/expr/calendar.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {
namespace {

using Part = TimeTemplate::Part;

struct Code {
  std::string_view letters;
  char field;
  int width;
};

// Longer codes come before those that they start with. A field of '?' is not supported.
constexpr Code kPostgresCodes[] = {
    {"hh24", 'H', 2},  {"hh12", 'I', 2}, {"hh", 'I', 2},      {"mi", 'M', 2},     {"ssss", '?', 0},
    {"ss", 'S', 2},    {"ms", 'f', 3},   {"us", 'f', 6},      {"ff1", 'f', 1},    {"ff2", 'f', 2},
    {"ff3", 'f', 3},   {"ff4", 'f', 4},  {"ff5", 'f', 5},     {"ff6", 'f', 6},    {"am", 'p', 0},
    {"pm", 'p', 0},    {"yyyy", 'Y', 4}, {"yyy", '?', 0},     {"yy", 'y', 2},     {"iyyy", 'G', 4},
    {"month", 'B', 9}, {"mon", 'b', 0},  {"mm", 'm', 2},      {"day", 'A', 9},    {"dy", 'a', 0},
    {"ddd", 'j', 3},   {"dd", 'd', 2},   {"iw", 'V', 2},      {"iddd", '?', 0},   {"id", 'u', 1},
    {"d", 'w', 1},     {"q", 'q', 1},    {"tzh:tzm", 'z', 5}, {"tzhtzm", 'z', 4}, {"tzh", 'z', 1},
    {"of", 'z', 2},    {"tz", '?', 0},   {"ww", '?', 0},      {"w", '?', 0},      {"cc", '?', 0},
    {"j", '?', 0},     {"rm", '?', 0},   {"y", '?', 0},       {"th", '?', 0},     {"tm", '?', 0},
    {"fx", '?', 0},    {"a.m.", '?', 0}, {"p.m.", '?', 0},    {"ad", '?', 0},     {"a.d.", '?', 0},
    {"bc", '?', 0},    {"b.c.", '?', 0}, {"iyy", '?', 0},     {"iy", '?', 0},     {"i", '?', 0},
};

// A run of one letter, as in Java's DateTimeFormatter.
Part java_part(char letter, int count) {
  constexpr std::string_view kLetters = "HhmsSdDuQa";
  constexpr std::string_view kFields = "HIMSfdjYqp";
  if (letter == 'y' || letter == 'Y') return {count == 2 ? 'y' : 'Y', count};
  if (letter == 'M') return count < 3 ? Part{'m', count} : Part{count == 3 ? 'b' : 'B'};
  if (letter == 'E') return {count < 4 ? 'a' : 'A'};
  if (letter == 'Z' || letter == 'X' || letter == 'x') {
    return {'z', letter == 'Z' || count == 2 ? 4 : count == 1 ? 2 : 5};
  }
  const std::size_t index = kLetters.find(letter);
  if (index == std::string_view::npos) return {'?'};
  return {kFields[index], letter == 'a' ? 0 : count};
}

std::string_view name_of(char field, Time time) {
  constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                              "May",       "June",     "July",     "August",
                                              "September", "October",  "November", "December"};
  constexpr std::string_view kDayNames[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                            "Thursday", "Friday", "Saturday"};
  if (field == 'p') return time_field(TimeField::hour, time) < 12 ? "AM" : "PM";
  const std::string_view name = field == 'b' || field == 'B'
                                    ? kMonthNames[time_field(TimeField::month, time) - 1]
                                    : kDayNames[time_field(TimeField::dow, time)];
  return field == 'a' || field == 'b' ? name.substr(0, 3) : name;
}

std::int64_t number_of(char field, Time time) {
  constexpr std::string_view kFields = "HMSdVmqYujG";
  using enum TimeField;
  constexpr TimeField kMeanings[] = {hour,    minute, second, day, week,   month,
                                     quarter, year,   isodow, doy, isoyear};
  if (field == 'I') return (time_field(hour, time) + 11) % 12 + 1;
  if (field == 'y') return time_field(year, time) % 100;
  if (field == 'w') return time_field(dow, time) + 1;
  return time_field(kMeanings[kFields.find(field)], time);
}

// The width is that of "01", "0130" or "01:30". The first gives minutes only if there are any, and
// a width of 1 never does.
std::string spelt_offset(Duration offset, int width) {
  const std::int64_t minutes = std::abs(offset) / kMinute;
  std::string hours = fmt::format("{}{:02}", offset < 0 ? '-' : '+', minutes / 60);
  if (width == 1 || (width == 2 && minutes % 60 == 0)) return hours;
  return fmt::format("{}{}{:02}", hours, width == 4 ? "" : ":", minutes % 60);
}

void append_part(const Part& part, Time time, Duration offset, std::string& to) {
  if (part.field == 0) {
    to += part.text;
  } else if (part.field == 'z') {
    to += spelt_offset(offset, part.width);
  } else if (part.field == 'f') {
    std::string digits = fmt::format("{:06}", time - floor_to(time, kSecond));
    digits.resize(part.width, '0');
    to += digits;
  } else if (std::string_view("aAbBp").find(part.field) != std::string_view::npos) {
    std::string name = fmt::format("{:{}}", name_of(part.field, time), part.width);
    if (part.letters == Part::Case::lower) name = ascii_lower(name);
    for (char& letter : name) {
      if (part.letters == Part::Case::upper && letter >= 'a') letter -= 'a' - 'A';
    }
    to += name;
  } else {
    const std::string digits = std::to_string(number_of(part.field, time));
    to.append(std::max<std::ptrdiff_t>(part.width - std::ssize(digits), 0), '0').append(digits);
  }
}

bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

}  // namespace

TimeTemplate::TimeTemplate(std::string_view pattern, Syntax syntax) {
  syntax == Syntax::java ? read_java(pattern) : read_postgres(pattern);
}

void TimeTemplate::add_text(std::string_view text) {
  if (parts_.empty() || parts_.back().field != 0) parts_.push_back({0});
  parts_.back().text += text;
}

void TimeTemplate::read_postgres(std::string_view pattern) {
  const std::string lower = ascii_lower(pattern);
  bool is_padded = true;
  bool is_quoted = false;
  for (std::size_t at = 0; at < pattern.size() && fault_.empty();) {
    const std::string_view rest = std::string_view(lower).substr(at);
    const auto* code = std::ranges::find_if(
        kPostgresCodes, [&](const Code& known) { return rest.starts_with(known.letters); });
    if (rest.starts_with("\\\"") || (is_quoted && rest.starts_with('\\') && rest.size() > 1)) {
      add_text(pattern.substr(at + 1, 1));
      at += 2;
    } else if (rest.starts_with('"')) {
      is_quoted = !is_quoted;
      ++at;
    } else if (!is_quoted && rest.starts_with("fm")) {
      is_padded = false;
      at += 2;
    } else if (is_quoted || code == std::end(kPostgresCodes)) {
      add_text(pattern.substr(at++, 1));
    } else {
      const std::string_view written = pattern.substr(at, code->letters.size());
      if (code->field == '?') fault_ = written;
      const bool keeps_width =
          std::exchange(is_padded, true) || code->field == 'f' || code->field == 'z';
      parts_.push_back({code->field, keeps_width ? code->width : 0,
                        written[0] >= 'a'      ? Part::Case::lower
                        : written.back() < 'a' ? Part::Case::upper
                                               : Part::Case::title});
      at += written.size();
    }
  }
}

void TimeTemplate::read_java(std::string_view pattern) {
  bool is_quoted = false;
  while (!pattern.empty() && fault_.empty()) {
    std::size_t count = 1;
    if (pattern.starts_with("''")) {
      add_text("'");
      count = 2;
    } else if (pattern.starts_with('\'')) {
      is_quoted = !is_quoted;
    } else if (is_quoted || !is_letter(pattern[0])) {
      add_text(pattern.substr(0, 1));
    } else {
      count = std::min(pattern.find_first_not_of(pattern[0]), pattern.size());
      parts_.push_back(java_part(pattern[0], static_cast<int>(count)));
      if (parts_.back().field == '?') fault_ = pattern.substr(0, count);
    }
    pattern.remove_prefix(count);
  }
}

std::string TimeTemplate::format(Time local_time, Duration offset) const {
  std::string text;
  for (const Part& part : parts_) append_part(part, local_time, offset, text);
  return text;
}

std::string TimeTemplate::as_strptime() const {
  std::string pattern;
  for (const Part& part : parts_) {
    // strptime has no quarter, and counts weekdays from 0. It refuses %q.
    if (part.field != 0) pattern.append(1, '%').append(1, part.field == 'w' ? 'q' : part.field);
    if ((part.field == 'A' || part.field == 'B') && part.width > 0) pattern += ' ';  // its padding
    for (const char byte : part.text) pattern.append(byte == '%' ? 2 : 1, byte);
  }
  return pattern;
}

}  // namespace hw
