#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/expr/operand.hpp"

namespace hw {

// A type that only SQL knows. Outside expressions, its cells are BIGINT microseconds.
inline constexpr auto kInterval = static_cast<Type>(static_cast<int>(Type::timestamp) + 1);

constexpr Type stored_type(Type type) { return type == kInterval ? Type::bigint : type; }
constexpr std::string_view sql_name(Type type) {
  return type == kInterval ? "INTERVAL" : type_name(type);
}

// One run of a built-in function, over rows in which no argument is NULL.
struct Invocation {
  std::span<const Argument> arguments;
  Selection rows;
  Answer& answer;
  Failures& failures;

  void reject(std::uint32_t row, const char* problem) const;
};

// An operator or function that gives NULL if any argument is NULL. Casts are named "cast".
struct Builtin {
  std::string_view name;
  std::vector<Type> parameters;
  Type result = Type::null;
  bool can_fail = false;
  void (*run)(const Invocation&) = nullptr;
};

// Where several have one name, the earlier is preferred.
const std::vector<Builtin>& builtins();

// Text from a user, made short and safe enough to quote in a message.
std::string excerpt(std::string_view text);

// Reads what parse_duration does, and a trailing hours:minutes[:seconds].
std::optional<Duration> parse_interval(std::string_view text);

}  // namespace hw
