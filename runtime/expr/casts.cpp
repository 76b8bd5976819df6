#include "runtime/expr/casts.hpp"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "runtime/base/text.hpp"
#include "runtime/expr/kernel.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {
namespace kernel {
namespace {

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

// As in PostgreSQL, a word may be cut short where that is not ambiguous.
Bool read_boolean(RowError& error, Text text) {
  const std::string word = ascii_lower(trimmed(text));
  const auto begins_one_of = [&](std::initializer_list<Text> words) {
    return std::any_of(words.begin(), words.end(), [&](Text one) { return one.starts_with(word); });
  };
  const bool is_true = begins_one_of({"true", "yes", "on", "1"});
  if (is_true == begins_one_of({"false", "no", "off", "0"})) error = "not a BOOLEAN";
  return is_true;
}

WrittenTime read_time(RowError& error, Text text) {
  const std::optional<WrittenTime> written = parse_timestamp(text);
  if (!written) error = "not a TIMESTAMP such as 2026-03-29 14:30:00";
  return written.value_or(WrittenTime());
}

// PostgreSQL's hexadecimal form, after its \x. Pairs of digits may have white space between them.
std::string read_hex_bytes(RowError& error, Text text) {
  std::string bytes;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(2))) {
    unsigned char byte = 0;
    if (text.size() < 2 || !read_whole(text.substr(0, 2), byte, 16)) {
      error = "not a BYTEA of hexadecimal pairs";
      break;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// Text that is not hexadecimal stands for its own bytes, apart from the escapes \\ and \377.
std::string read_bytes(RowError& error, Text text) {
  if (text.starts_with("\\x")) return read_hex_bytes(error, text.substr(2));
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_octal =
        text.size() >= 4 && text[0] == '\\' && read_whole(text.substr(1, 3), byte, 8);
    bytes += is_octal ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_octal ? 4 : text.starts_with("\\\\") ? 2 : 1);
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
  std::array<char, 32> digits{};
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e15);  // as in PostgreSQL
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number, format).ptr};
}

// As Java's Double.toString spells it: 1.0, 0.001, 1.0E7.
std::string write_java_real(double number) {
  if (!std::isfinite(number)) return write_real(number);
  std::array<char, 32> digits{};
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-3 && size < 1e7);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string written(digits.begin(),
                            std::to_chars(digits.begin(), digits.end(), number, format).ptr);
  const std::size_t exponent = written.find('e');
  std::string text = written.substr(0, exponent);
  if (text.find('.') == std::string::npos) text += ".0";
  return is_plain ? text : text + 'E' + std::to_string(std::stoi(written.substr(exponent + 1)));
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
  registry.add("cast", {kText}, kTime,
               [](RowError& error, Text text) { return read_time(error, text).time; });
  // The second argument is the zone of SET timezone.
  registry.add("cast", {kText, kText}, kTime, [](RowError& error, Text text, Text zone) {
    const WrittenTime written = read_time(error, text);
    return written.has_offset ? written.time : TimeZone::find(zone)->from_local(written.time);
  });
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
  registry.add(kJavaNumber, {kReal}, kText, [](double number) { return write_java_real(number); });
  registry.add("cast", {kTime}, kText, [](Time time) { return format_time(time); });
  registry.add("cast", {kInterval}, kText, [](Duration length) { return format_duration(length); });
  registry.add("cast", {kBytes}, kText,
               [](RowError& f, Text bytes) { return write_bytes(f, bytes); });
}

}  // namespace kernel

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::optional<WrittenTime> parse_timestamp(std::string_view text) {
  constexpr std::size_t kDateSize = 10;
  std::string spelt(trimmed(text));
  if (spelt.size() > kDateSize && spelt[kDateSize] == 'T') spelt[kDateSize] = ' ';
  const bool names_utc = spelt.ends_with(" UTC");
  if (names_utc) spelt.resize(spelt.size() - 4);
  if (spelt.find('-') != 4) return std::nullopt;  // a longer year could overflow
  for (const std::string format : {"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                                   "%Y-%m-%d %H:%M %Ez", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    cctz::time_point<std::chrono::microseconds> point;
    if (!cctz::parse(format, spelt, cctz::utc_time_zone(), &point)) continue;
    const Time time = point.time_since_epoch().count();
    if (time < kEarliestTime || time > kLatestTime) continue;
    return WrittenTime{time, names_utc || format.ends_with('z')};
  }
  return std::nullopt;
}

}  // namespace hw
