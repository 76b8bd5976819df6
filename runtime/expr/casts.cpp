#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "runtime/base/text.hpp"
#include "runtime/expr/kernel.hpp"

namespace hw {
namespace kernel {
namespace {

Text trimmed(Text text) {
  constexpr Text kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

template <class Number, class... Base>
bool read_whole(Text text, Number& number, Base... base) {
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number, base...);
  return status == std::errc() && end == text.end();
}

template <class Number>
Number read_number(RowError& error, Text text, RowError problem) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number = 0;
  if (!read_whole(text, number)) error = problem;
  return number;
}

Bool read_boolean(RowError& error, Text text) {
  const std::string word = ascii_lower(trimmed(text));
  const auto is_one_of = [&](std::initializer_list<Text> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  if (is_one_of({"true", "t", "yes", "y", "on", "1"})) return 1;
  if (!is_one_of({"false", "f", "no", "n", "off", "0"})) error = "not a BOOLEAN";
  return 0;
}

Time read_time(RowError& error, Text text) {
  constexpr std::size_t kDateSize = 10;
  std::string spelt(trimmed(text));
  if (spelt.size() > kDateSize && spelt[kDateSize] == 'T') spelt[kDateSize] = ' ';
  if (spelt.ends_with(" UTC")) spelt.resize(spelt.size() - 4);
  if (spelt.find('-') == 4) {  // a longer year could overflow
    for (const char* format : {"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                               "%Y-%m-%d %H:%M %Ez", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
      cctz::time_point<std::chrono::microseconds> point;
      if (!cctz::parse(format, spelt, cctz::utc_time_zone(), &point)) continue;
      const Time time = point.time_since_epoch().count();
      if (time >= kEarliestTime && time <= kLatestTime) return time;
    }
  }
  error = "not a TIMESTAMP such as 2026-03-29 14:30:00";
  return 0;
}

// Reads PostgreSQL's hexadecimal form, \x01ff. Any other text stands for its own bytes.
std::string read_bytes(RowError& error, Text text) {
  if (!text.starts_with("\\x")) return std::string(text);
  std::string bytes;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    unsigned char byte = 0;
    if (at + 1 == text.size() || !read_whole(text.substr(at, 2), byte, 16)) {
      error = "not a BYTEA of hexadecimal pairs";
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string write_bytes(RowError& error, Text bytes) {
  std::string text = "\\x";
  if (2 * bytes.size() + text.size() > kMaxRowBytes) {
    error = kTextTooLong;
    return text;
  }
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string write_real(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{}", number);
}

}  // namespace

void add_casts(FunctionRegistry& registry) {
  registry.add("cast", {kInt}, kReal, [](Int number) { return static_cast<double>(number); });
  registry.add("cast", {kReal}, kInt,
               [](RowError& error, double x) { return to_integer(error, x); });
  registry.add("cast", {kBool}, kInt, [](Bool truth) -> Int { return truth != 0; });
  registry.add("cast", {kInt}, kBool, [](Int number) -> Bool { return number != 0; });

  registry.add("cast", {kText}, kInt, [](RowError& error, Text text) {
    return read_number<Int>(error, text, "not a BIGINT");
  });
  registry.add("cast", {kText}, kReal, [](RowError& error, Text text) {
    return read_number<double>(error, text, "not a DOUBLE PRECISION");
  });
  registry.add("cast", {kText}, kBool,
               [](RowError& f, Text text) { return read_boolean(f, text); });
  registry.add("cast", {kText}, kTime, [](RowError& f, Text text) { return read_time(f, text); });
  registry.add("cast", {kText}, kBytes, [](RowError& f, Text text) { return read_bytes(f, text); });
  registry.add("cast", {kText}, kInterval, [](RowError& error, Text text) {
    const std::optional<Duration> duration = parse_interval(text);
    if (!duration)
      error = "not an INTERVAL such as '10 minutes' (microseconds to weeks, up to 100 years)";
    return duration.value_or(0);
  });

  registry.add("cast", {kBool}, kText, [](Bool truth) { return Text(truth ? "true" : "false"); });
  registry.add("cast", {kInt}, kText, [](Int number) { return std::to_string(number); });
  registry.add("cast", {kReal}, kText, [](double number) { return write_real(number); });
  registry.add("cast", {kTime}, kText, [](Time time) { return format_time(time); });
  registry.add("cast", {kInterval}, kText, [](Duration length) { return format_duration(length); });
  registry.add("cast", {kBytes}, kText,
               [](RowError& f, Text bytes) { return write_bytes(f, bytes); });
}

}  // namespace kernel

std::optional<Duration> parse_interval(std::string_view text) {
  text = kernel::trimmed(text);
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return parse_duration(text);
  const std::size_t clock_at = text.rfind(' ', colon) + 1;
  const std::string_view clock = text.substr(clock_at);
  std::string spelt(text.substr(0, clock_at));
  const std::array<std::string_view, 3> units{"h", "m", "s"};
  std::size_t unit = 0;
  for (const char letter : clock) {
    if (letter != ':') {
      spelt += letter;
    } else if (unit + 1 == units.size()) {
      return std::nullopt;
    } else {
      spelt += units[unit++];
      if (clock.starts_with('-')) spelt += '-';
    }
  }
  return parse_duration(spelt += units[unit]);
}

}  // namespace hw
