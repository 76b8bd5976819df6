#include "runtime/base/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace hw {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<UInt128, Digits::kMost + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<std::int32_t> read_exponent(std::string_view text) {
  if (text.empty()) return 0;
  if (!take(text, 'e') && !take(text, 'E')) return std::nullopt;
  if (take(text, '+') && text.starts_with('-')) return std::nullopt;
  std::int32_t exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  return error == std::errc() && end == text.end() ? std::optional(exponent) : std::nullopt;
}

}  // namespace

std::string Digits::name() const { return fmt::format("DECIMAL({}, {})", precision, scale); }

UInt128 power_of_ten(int exponent) { return kPowersOfTen[exponent]; }

std::optional<Decimal> parse_decimal(std::string_view text, Digits digits) {
  const bool is_negative = take(text, '-');
  if (!is_negative) take(text, '+');
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  const std::optional<std::int32_t> exponent = read_exponent(text);
  const std::int64_t count = std::ssize(whole) + std::ssize(fraction);
  if (count == 0 || !exponent) return std::nullopt;

  const auto digit_at = [&](std::int64_t place) {
    if (place < 0 || place >= count) return 0;
    return (place < std::ssize(whole) ? whole[place] : fraction[place - whole.size()]) - '0';
  };
  const std::int64_t kept = std::ssize(whole) + *exponent + digits.scale;
  UInt128 units = 0;
  for (std::int64_t place = 0; place < kept && (place < count || units != 0); ++place) {
    if (units >= kPowersOfTen[digits.precision - 1]) return std::nullopt;
    units = units * 10 + digit_at(place);
  }
  if (digit_at(kept) >= 5) ++units;
  if (units >= kPowersOfTen[digits.precision]) return std::nullopt;
  return Decimal{static_cast<Int128>(is_negative ? 0 - units : units), digits.scale};
}

Decimal read_decimal(std::string_view canonical) {
  const bool is_negative = take(canonical, '-');
  UInt128 units = 0;
  std::size_t scale = 0;
  for (std::size_t i = 0; i < canonical.size(); ++i) {
    if (canonical[i] == '.') {
      scale = std::min<std::size_t>(canonical.size() - i - 1, Digits::kMost);
    } else {
      units = units * 10 + (canonical[i] & 15);
    }
  }
  return {static_cast<Int128>(is_negative ? 0 - units : units), static_cast<int>(scale)};
}

std::optional<Digits> digits_of(std::string_view text) {
  const bool is_negative = take(text, '-');
  if (is_negative && text.find_first_not_of("0.") == std::string_view::npos) return std::nullopt;
  std::string_view whole = take_digits(text);
  const bool has_point = take(text, '.');
  const std::string_view fraction = take_digits(text);
  if (!text.empty() || whole.empty() || has_point == fraction.empty()) return std::nullopt;
  if (take(whole, '0') && !whole.empty()) return std::nullopt;
  const std::size_t count = whole.size() + fraction.size();
  if (count > Digits::kMost) return std::nullopt;
  return Digits{std::max(static_cast<int>(count), 1), static_cast<int>(fraction.size())};
}

bool is_canonical(std::string_view text, Digits digits) {
  const std::optional<Digits> used = digits_of(text);
  return used && used->scale == digits.scale && used->precision <= digits.precision;
}

bool decimal_less(std::string_view left, std::string_view right) {
  if (left.starts_with('-') != right.starts_with('-')) return left.starts_with('-');
  if (left.starts_with('-')) std::swap(left, right);
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

DecimalText::DecimalText(Decimal number) {
  int written = 0;
  const auto write = [&](auto digit) {
    bytes_[--first_] = static_cast<char>('0' + digit);
    if (++written == number.scale) bytes_[--first_] = '.';
  };
  // Dividing 128 bits is slow, and most numbers never need it.
  UInt128 wide = number.magnitude();
  for (; wide >> 64 != 0; wide /= 10) write(wide % 10);
  for (auto rest = static_cast<std::uint64_t>(wide); rest != 0 || written <= number.scale;
       rest /= 10) {
    write(rest % 10);
  }
  if (number.units < 0) bytes_[--first_] = '-';
}

}  // namespace hw
