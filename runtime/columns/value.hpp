#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

namespace hw {

// Numbered as in the C ABI and on the wire, where a decimal travels as text.
enum class Type : std::uint32_t { null, boolean, bigint, real, text, bytes, timestamp, decimal };

constexpr bool has_offsets(Type type) {
  return type == Type::text || type == Type::bytes || type == Type::decimal;
}

// As SQL spells it.
constexpr std::string_view type_name(Type type) {
  constexpr std::string_view kNames[] = {"NULL", "BOOLEAN", "BIGINT",    "DOUBLE PRECISION",
                                         "TEXT", "BYTEA",   "TIMESTAMP", "DECIMAL"};
  return type <= Type::decimal ? kNames[static_cast<std::uint32_t>(type)] : "an unknown type";
}

// One cell. It borrows its bytes.
struct Value {
  Type type = Type::null;
  std::int64_t integer = 0;  // boolean, bigint, timestamp
  double real = 0;
  std::string_view bytes{};  // text, bytes, decimal
};

// Calls `visit` with a value of the C++ type that holds cells of `type`.
template <class Visit>
decltype(auto) with_cell_type(Type type, Visit&& visit) {
  switch (type) {
    case Type::boolean:
      return visit(std::uint8_t{});
    case Type::real:
      return visit(double{});
    case Type::text:
    case Type::bytes:
    case Type::decimal:
      return visit(std::string_view{});
    case Type::null:
    case Type::bigint:
    case Type::timestamp:
      return visit(std::int64_t{});
  }
  __builtin_unreachable();
}

// One bit pattern for all doubles that SQL calls equal (every NaN; 0 and -0), for hashing keys.
inline double canonical(double real) {
  return std::isnan(real) ? std::numeric_limits<double>::quiet_NaN() : real + 0.0;
}

// PostgreSQL's order, in which NaN equals itself and is the greatest number.
template <class Cell>
bool sql_less(const Cell& left, const Cell& right) {
  return left < right;
}
inline bool sql_less(double left, double right) {
  return left < right || (std::isnan(right) && !std::isnan(left));
}

}  // namespace hw
