#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/expr/compound.hpp"

namespace hw {

// INTERVAL exists only inside the planner and expressions. In rows it is a BIGINT of microseconds.
inline constexpr auto kInterval = static_cast<Type>(static_cast<int>(Type::timestamp) + 1);

constexpr Type stored_type(Type type) { return type == kInterval ? Type::bigint : type; }
constexpr std::string_view sql_name(Type type) {
  return type == kInterval ? "INTERVAL" : type_name(type);
}

// The arguments and output of one call of a built-in function on a batch. No argument is NULL in
// any of `rows`.
struct Invocation {
  std::span<const Argument> arguments;
  Selection rows;
  ResultVector& result;
  Failures& failures;

  // Makes the row NULL, and records that it failed.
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

// Every built-in. Among overloads that fit equally well, the earlier is chosen.
const std::vector<Builtin>& builtins();

// Text from a user, made short and safe enough to quote in a message.
std::string excerpt(std::string_view text);

// Reads an INTERVAL: what parse_duration reads, optionally followed by hours:minutes[:seconds].
std::optional<Duration> parse_interval(std::string_view text);

}  // namespace hw
