// Compiling a pattern, and finding its faults. time_pattern_scan.cpp reads times with one.

#include "runtime/base/time_pattern.hpp"

#include <algorithm>
#include <utility>

namespace hw {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kModifiers = "-_^#:.*EO0123456789";
constexpr std::string_view kDirectives = "CGHIMSUVWYZabdfgjmpsuwyz";

constexpr std::pair<char, std::string_view> kShorthands[] = {
    {'A', "%a"},
    {'B', "%b"},
    {'h', "%b"},
    {'e', " %d"},
    {'k', " %H"},
    {'l', " %I"},
    {'P', "%p"},
    {'L', "%f"},
    {'N', "%f"},
    {'n', " "},
    {'t', " "},
    {'R', "%H:%M"},
    {'D', "%m/%d/%y"},
    {'x', "%m/%d/%y"},
    {'F', "%Y-%m-%d"},
    {'r', "%I:%M:%S %p"},
    {'T', "%H:%M:%S"},
    {'X', "%H:%M:%S"},
    {'c', "%a %b %e %H:%M:%S %Y"},
};

// Directives of which a pattern can have only one.
constexpr std::pair<std::string_view, std::string_view> kSingleFields[] = {
    {"mb", "the month twice; minutes are %M"},
    {"M", "the minute twice; the month is %m"},
    {"Yy", "the year twice"},
    {"YC", "the century twice"},
    {"Gg", "the year twice"},
    {"d", "the day twice"},
    {"j", "the day twice"},
    {"UWV", "the week twice"},
    {"auw", "the weekday twice"},
    {"HI", "the hour twice"},
    {"p", "AM or PM twice"},
    {"Ss", "the seconds twice; a fraction is %f"},
    {"f.", "the fraction twice"},
    {"z", "the offset twice"},
    {"Z", "the time zone twice"},
};

// A pattern with any directive of `with` must have one of `needs`.
struct Requirement {
  std::string_view with;
  std::string_view needs;
  std::string_view fault;
};
constexpr Requirement kRequirements[] = {
    {"I", "p", "%I counts 12 hours, so it needs %p; %H counts 24"},
    {"p", "I", "%p goes with %I, which counts 12 hours"},
    {"C", "y", "%C needs %y"},
    {"Gg", "V", "%G is the year of an ISO week, so it needs %V; the calendar's year is %Y"},
    {"V", "Gg", "%V is an ISO week, so it needs that week's year, %G"},
    {"UWV", "auw", "a week needs a weekday, such as %u"},
    {"d", "mb", "it has a day but no month, %m or %b"},
    {"auwHI", "djUWV", "it has no date; a time of day or a weekday alone is not a TIMESTAMP"},
    {"M", "HI", "it has minutes but no hour; the month is %m"},
    {"S", "M", "it has seconds but no minutes, %M"},
    {"f.", "Ss", "it has a fraction but no seconds, %S"},
    {"zZ", "YymbdjUWVs", "it has no date"},
};

}  // namespace

TimePattern::TimePattern(std::string_view pattern) { add(pattern); }

void TimePattern::add(std::string_view pattern) {
  while (!pattern.empty()) {
    const char byte = pattern[0];
    if (byte != '%') {
      steps_.push_back({byte == ' ' || (byte >= '\t' && byte <= '\r') ? kSpaces : kLiteral, byte});
      pattern.remove_prefix(1);
      continue;
    }
    const std::size_t letter = pattern.find_first_not_of(kModifiers, 1);
    if (letter == kNowhere) {
      if (unknown_.empty()) unknown_ = pattern;
      return;
    }
    add_directive(pattern.substr(1, letter - 1), pattern[letter]);
    pattern.remove_prefix(letter + 1);
  }
}

void TimePattern::add_directive(std::string_view modifiers, char letter) {
  const auto is_literal = [&](std::string_view bytes) {
    return !steps_.empty() && steps_.back().directive == kLiteral &&
           bytes.find(steps_.back().byte) != kNowhere;
  };
  const auto* shorthand = std::find_if(std::begin(kShorthands), std::end(kShorthands),
                                       [&](const auto& entry) { return entry.first == letter; });
  if (modifiers.find('_') != kNowhere) add(" ");
  if (letter == '%') {
    steps_.push_back({kLiteral, '%'});
  } else if (letter == 'T' && modifiers == "E") {
    steps_.push_back({kLiteral, 'T'});
  } else if (letter == 'S' && modifiers.size() > 1 && modifiers[0] == 'E') {
    add("%S%.f");
  } else if (letter == 'f' && modifiers.starts_with('.')) {
    steps_.push_back({kFraction, '.'});
  } else if (letter == 'f' && is_literal(".,")) {
    steps_.back().directive = kFraction;  // Python and Java leave a fraction of zero out
  } else if (shorthand != std::end(kShorthands)) {
    add(shorthand->second);
  } else if (kDirectives.find(letter) != kNowhere) {
    steps_.push_back({letter});
  } else if (unknown_.empty()) {
    unknown_.append("%").append(modifiers).append(1, letter > ' ' && letter <= '~' ? letter : '?');
  }
}

bool TimePattern::has(std::string_view directives) const {
  return std::any_of(steps_.begin(), steps_.end(),
                     [&](const Step& step) { return directives.find(step.directive) != kNowhere; });
}

std::string TimePattern::fault() const {
  if (!unknown_.empty()) return "there is no directive " + unknown_ + "; a percent sign is %%";
  if (!has(kDirectives)) return "it is not a strptime pattern, such as '%d/%m/%Y %H:%M'";
  for (const auto& field : kSingleFields) {
    const auto count = std::count_if(steps_.begin(), steps_.end(), [&](const Step& step) {
      return field.first.find(step.directive) != kNowhere;
    });
    if (count > 1) return std::string("it has ").append(field.second);
  }
  if (has("s") && has("CGHIMUVWYabdgjmpuwy")) return "%s is a whole time by itself; seconds are %S";
  for (const auto& [with, needs, fault] : kRequirements) {
    if (has(with) && !has(needs)) return std::string(fault);
  }
  return {};
}

}  // namespace hw
