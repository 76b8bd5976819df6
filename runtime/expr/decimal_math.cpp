#include "runtime/expr/decimal_math.hpp"

#include <algorithm>
#include <compare>

namespace hw::decimal {
namespace {

// 256 bits, which hold the product of any two DECIMALs.
struct Wide {
  auto operator<=>(const Wide&) const = default;

  UInt128 high = 0;
  UInt128 low = 0;
};

Wide operator+(Wide a, Wide b) {
  return {a.high + b.high + (a.low + b.low < a.low), a.low + b.low};
}
Wide operator-(Wide a, Wide b) { return {a.high - b.high - (a.low < b.low), a.low - b.low}; }

Wide product(UInt128 a, UInt128 b) {
  if (UInt128 narrow = 0; !__builtin_mul_overflow(a, b, &narrow)) return {0, narrow};
  const auto low = [](UInt128 whole) -> UInt128 { return static_cast<std::uint64_t>(whole); };
  const auto middle = [](UInt128 part) { return Wide{part >> 64, part << 64}; };
  return Wide{(a >> 64) * (b >> 64), low(a) * low(b)} + middle((a >> 64) * low(b)) +
         middle(low(a) * (b >> 64));
}

// Leaves the quotient in `number`, and returns the remainder. `divisor` is below 2^127.
UInt128 divide_in_place(Wide& number, UInt128 divisor) {
  UInt128 rest = 0;
  if (number.high == 0) {
    rest = number.low % divisor;
    number.low /= divisor;
    return rest;
  }
  rest = number.high % divisor;
  number.high /= divisor;
  for (int bit = 0; bit < 128; ++bit) {
    rest = rest << 1 | number.low >> 127;
    number.low = number.low << 1 | (rest >= divisor);
    if (rest >= divisor) rest -= divisor;
  }
  return rest;
}

// The number times 10^exponent, if that fits.
std::optional<Wide> scaled(Wide number, int exponent) {
  for (; exponent > 0; exponent -= Digits::kMost) {
    const UInt128 factor = power_of_ten(std::min(exponent, Digits::kMost));
    const Wide upper = product(number.high, factor);
    number = product(number.low, factor);
    if (upper.high != 0 || __builtin_add_overflow(number.high, upper.low, &number.high)) return {};
  }
  return number;
}

std::optional<Decimal> fit(bool is_negative, Wide magnitude, int scale, Digits result) {
  if (scale > result.scale) {
    for (int extra = scale - result.scale - 1; extra > 0; extra -= Digits::kMost) {
      divide_in_place(magnitude, power_of_ten(std::min(extra, Digits::kMost)));
    }
    if (divide_in_place(magnitude, 10) >= 5) magnitude = magnitude + Wide{0, 1};
  }
  const std::optional<Wide> units = scaled(magnitude, result.scale - scale);
  if (!units || *units >= Wide{0, power_of_ten(result.precision)}) return std::nullopt;
  return Decimal{static_cast<Int128>(is_negative ? 0 - units->low : units->low), result.scale};
}

Wide at_scale(Decimal number, int scale) {
  return product(number.magnitude(), power_of_ten(scale - number.scale));
}

bool signs_differ(Decimal left, Decimal right) { return (left.units < 0) != (right.units < 0); }

}  // namespace

std::optional<Decimal> fit(Decimal number, Digits result) {
  return fit(number.units < 0, {0, number.magnitude()}, number.scale, result);
}

std::optional<Decimal> add(Decimal left, Decimal right, Digits result) {
  const int scale = std::max(left.scale, right.scale);
  const Wide a = at_scale(left, scale);
  const Wide b = at_scale(right, scale);
  if (!signs_differ(left, right)) return fit(left.units < 0, a + b, scale, result);
  return a < b ? fit(right.units < 0, b - a, scale, result)
               : fit(left.units < 0, a - b, scale, result);
}

std::optional<Decimal> multiply(Decimal left, Decimal right, Digits result) {
  return fit(signs_differ(left, right), product(left.magnitude(), right.magnitude()),
             left.scale + right.scale, result);
}

std::optional<Decimal> divide(Decimal left, Decimal right, Digits result) {
  // One digit more than the result has is enough to round it.
  const int exponent = std::max(result.scale + 1 - left.scale + right.scale, 0);
  std::optional<Wide> quotient = scaled({0, left.magnitude()}, exponent);
  if (!quotient) return std::nullopt;
  divide_in_place(*quotient, right.magnitude());
  return fit(signs_differ(left, right), *quotient, left.scale + exponent - right.scale, result);
}

std::optional<Decimal> remainder(Decimal left, Decimal right, Digits result) {
  const int scale = std::max(left.scale, right.scale);
  Wide rest = at_scale(left, scale);
  // Only one of the two was scaled up, so a divisor that is the smaller has 38 digits at most.
  if (const Wide divisor = at_scale(right, scale); divisor <= rest) {
    rest = {0, divide_in_place(rest, divisor.low)};
  }
  return fit(left.units < 0, rest, scale, result);
}

std::optional<Decimal> round(Decimal number, std::int64_t places, Rounding rounding,
                             Digits result) {
  if (places >= number.scale) return fit(number, result);
  if (places < number.scale - Digits::kMost) return fit({}, result);
  const UInt128 unit = power_of_ten(static_cast<int>(number.scale - places));
  const UInt128 rest = number.magnitude() % unit;
  const bool is_negative = number.units < 0;
  const bool goes_away =
      rounding == Rounding::nearest
          ? rest >= unit / 2
          : rest != 0 && rounding == (is_negative ? Rounding::down : Rounding::up);
  return fit(is_negative, {0, number.magnitude() - rest + (goes_away ? unit : 0)}, number.scale,
             result);
}

}  // namespace hw::decimal
