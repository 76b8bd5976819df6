#include "bindings/connectors/rows/number_parser.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kMinusSign = "\u2212";
constexpr std::array<std::string_view, 5> kThousandsMarks{" ", "\u00A0", "\u202F", "'", "\u2019"};

std::optional<std::int64_t> plain_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> plain_real(std::string_view text, char decimal) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value, fast_float::parse_options(fast_float::general, decimal));
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (std::isinf(value) && is_digit(text.back())) return std::nullopt;  // an overflow
  return value;
}

std::size_t leading_digits(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
}

// As 1.000 and 12,500 are: the mark could be either kind.
bool is_ambiguous(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t lead = leading_digits(text);
  return lead >= 1 && lead <= 3 && text[0] != '0' && text.size() == lead + 4 &&
         (text[lead] == '.' || text[lead] == ',') && leading_digits(text.substr(lead + 1)) == 3;
}

}  // namespace

char NumberParser::decimal_in(std::string_view text) const {
  const std::size_t last = undecided() ? text.find_last_of(".,") : kNone;
  return last == kNone ? decimal_ : text[last];
}

// Leaves a sign, digits, a decimal point and an exponent in `plain_`.
bool NumberParser::make_plain(std::string_view text, char decimal) {
  plain_.clear();
  if (text.starts_with('-') || text.starts_with(kMinusSign)) {
    plain_ = '-';
    text.remove_prefix(text[0] == '-' ? 1 : kMinusSign.size());
  } else if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }

  const char other = decimal == '.' ? ',' : '.';
  const bool other_groups =
      mark_ == Mark::stated || text.find(decimal) != kNone || text.find(other) != text.rfind(other);
  const auto thousands_mark = [&]() -> std::size_t {
    if (other_groups && text.starts_with(other)) return 1;
    for (const std::string_view mark : kThousandsMarks) {
      if (text.starts_with(mark)) return mark.size();
    }
    return 0;
  };
  const bool leading_zero = text.starts_with('0');
  for (bool first = true;; first = false) {
    const std::size_t digits = leading_digits(text);
    if (!first && digits != 3) return false;
    plain_ += text.substr(0, digits);
    text.remove_prefix(digits);
    const std::size_t mark = thousands_mark();
    if (mark == 0) break;
    if (digits == 0 || digits > 3 || leading_zero) return false;
    text.remove_prefix(mark);
  }

  if (text.starts_with(decimal)) {
    plain_ += '.';
    text.remove_prefix(1);
  }
  plain_ += text;
  return text.find_first_of(".,") == kNone;
}

std::optional<std::int64_t> NumberParser::integer(std::string_view text) {
  if (const auto value = plain_integer(text)) return value;
  if (mark_ != Mark::stated && is_ambiguous(text)) return std::nullopt;
  if (!make_plain(text, decimal_in(text))) return std::nullopt;

  // Programs that hold whole numbers as doubles write 12.0 and 1e+05.
  const std::string_view plain = plain_;
  if (const std::size_t point = plain.find('.'); point != kNone) {
    if (plain.find_first_not_of('0', point + 1) != kNone) return std::nullopt;
    return plain_integer(plain.substr(0, point));
  }
  if (plain.find_first_of("eE") == kNone) return plain_integer(plain);
  const auto value = plain_real(plain, '.');
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::optional<double> NumberParser::real(std::string_view text) {
  const char decimal = decimal_in(text);
  auto value = plain_real(text, decimal);
  if (!value && make_plain(text, decimal)) value = plain_real(plain_, '.');
  if (value && undecided() && text.find(decimal) != kNone) {
    if (decimal != decimal_ && is_ambiguous(text)) {
      say(
          fmt::format("the '{}' in {} is taken as the decimal mark; if it separates thousands, "
                      "give --decimal '{}'",
                      decimal, text, decimal_));
    }
    decimal_ = decimal;
    mark_ = Mark::assumed;
  }
  return value;
}

std::optional<std::string_view> NumberParser::digits(std::string_view text) {
  const char decimal = decimal_in(text);
  if (!std::isfinite(real(text).value_or(NAN)) || !make_plain(text, decimal)) return std::nullopt;
  // A rejected row is reported with these digits, in JSON, which has no 007, .5 or 5.
  const std::size_t first = plain_.starts_with('-') ? 1 : 0;
  plain_.erase(first, std::min(plain_.find_first_not_of('0', first), plain_.size()) - first);
  if (leading_digits(std::string_view(plain_).substr(first)) == 0) plain_.insert(first, 1, '0');
  const std::size_t point = plain_.find('.');
  if (point != kNone && leading_digits(std::string_view(plain_).substr(point + 1)) == 0) {
    plain_.erase(point, 1);
  }
  return plain_;
}

}  // namespace hw::connectors
