#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A DECIMAL cell is text, so that every layer and language can carry it. Its CANONICAL spelling has
// an optional minus, no leading zero but one before the point, and exactly its column's scale. So
// two cells of a column are equal only if their bytes are.
namespace hw {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

// The p and s of DECIMAL(p, s).
struct Digits {
  static constexpr int kMost = 38;

  // As the C ABI and the planner's types hold them.
  static constexpr Digits unpack(std::uint32_t bits) {
    return {static_cast<int>(bits >> 8), static_cast<int>(bits & 0xFF)};
  }
  constexpr std::uint32_t packed() const { return precision << 8 | scale; }

  constexpr bool is_valid() const {
    return precision >= 1 && precision <= kMost && scale >= 0 && scale <= precision;
  }
  constexpr int whole() const { return precision - scale; }
  std::string name() const;
  bool operator==(const Digits&) const = default;

  int precision = 0;
  int scale = 0;
};

// The number units / 10^scale.
struct Decimal {
  UInt128 magnitude() const { return units < 0 ? 0 - static_cast<UInt128>(units) : units; }

  Int128 units = 0;
  int scale = 0;
};

// For an exponent from 0 to 38.
UInt128 power_of_ten(int exponent);

// Reads a number with any sign, point and exponent, and rounds it to the scale with halves away
// from zero. Gives nothing for other text, or a number with too many digits before the point.
std::optional<Decimal> parse_decimal(std::string_view text, Digits digits);
// Faster, for a canonical spelling. Other text gives some number.
Decimal read_decimal(std::string_view canonical);

// The fewest digits that hold a canonical spelling. Nothing for any other text.
std::optional<Digits> digits_of(std::string_view text);
bool is_canonical(std::string_view text, Digits digits);

// Of two canonical spellings with the same scale.
bool decimal_less(std::string_view left, std::string_view right);

// The canonical spelling, without an allocation.
class DecimalText {
 public:
  DecimalText() = default;
  explicit DecimalText(Decimal number);

  operator std::string_view() const { return {bytes_.data() + first_, bytes_.size() - first_}; }

 private:
  std::array<char, 44> bytes_{};
  std::size_t first_ = bytes_.size();
};

}  // namespace hw
