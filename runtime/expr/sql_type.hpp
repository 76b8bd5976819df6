#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/decimal.hpp"
#include "runtime/columns/value.hpp"

// The types of SQL that rows do not tell apart. They exist only inside the planner and expressions,
// as more values of Type. The low byte is the kind, the next two are its parameter, and the top one
// lists the arrays and maps around it, outermost in the lowest two bits.
namespace hw {

inline constexpr auto kInterval = static_cast<Type>(16);        // stored as microseconds
inline constexpr auto kMonths = static_cast<Type>(17);          // an INTERVAL of months or years
inline constexpr auto kJson = static_cast<Type>(18);            // stored as its text
inline constexpr auto kRow = static_cast<Type>(19);             // stored as a JSON object
inline constexpr auto kProcessingTime = static_cast<Type>(20);  // Flink's; it never has a value

// Both are stored as JSON.
enum class Container : std::uint32_t { none, array, map };

constexpr std::uint32_t bits_of(Type type) { return static_cast<std::uint32_t>(type); }
constexpr std::uint32_t parameter_of(Type type) { return bits_of(type) >> 8 & 0xFFFF; }
constexpr Type with_parameter(Type kind, std::uint32_t parameter) {
  return static_cast<Type>(bits_of(kind) | parameter << 8);
}
constexpr bool is_kind(Type type, Type kind) {
  return (bits_of(type) & 0xFF00'00FF) == bits_of(kind);
}

constexpr Container container_of(Type type) {
  return static_cast<Container>(bits_of(type) >> 24 & 3);
}
constexpr bool can_be_element(Type type) { return bits_of(type) >> 30 == 0; }
constexpr Type contained_in(Container container, Type element) {
  const std::uint32_t containers = bits_of(element) >> 24 << 2 | static_cast<int>(container);
  return static_cast<Type>(containers << 24 | (bits_of(element) & 0xFF'FFFF));
}
constexpr Type element_of(Type type) {
  return static_cast<Type>(bits_of(type) >> 26 << 24 | (bits_of(type) & 0xFF'FFFF));
}

constexpr Type decimal_type(Digits digits) {
  return with_parameter(Type::decimal, digits.packed());
}
constexpr bool is_decimal(Type type) { return is_kind(type, Type::decimal); }
constexpr Digits digits_of(Type type) {
  return is_decimal(type) ? Digits::unpack(parameter_of(type)) : Digits();
}

constexpr bool is_stored_as_json(Type type) {
  return type == kJson || is_kind(type, kRow) || container_of(type) != Container::none;
}

constexpr Type stored_type(Type type) {
  if (is_stored_as_json(type)) return Type::text;
  if (is_decimal(type)) return Type::decimal;
  if (type == kProcessingTime) return Type::timestamp;
  return type == kInterval || type == kMonths ? Type::bigint : type;
}

std::string sql_name(Type type);

}  // namespace hw
