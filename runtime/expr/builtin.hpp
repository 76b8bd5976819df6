#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/expr/compound.hpp"
#include "runtime/expr/sql_type.hpp"

namespace hw {

// The arguments and output of one call of a built-in function on a batch. No argument is NULL in
// any of `rows`.
struct Invocation {
  std::span<const Argument> arguments;
  Selection rows;
  ResultVector& result;
  Failures& failures;
  Type type;                     // of the result, with its digits if it is a DECIMAL
  std::shared_ptr<void>& state;  // what the function keeps between the batches of this call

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

// Built-ins that only the binder calls. A space keeps a query from naming them.
inline constexpr std::string_view kJsonAsText = "json text";
inline constexpr std::string_view kSplitIndex = "split index";
inline constexpr std::string_view kJavaNumber = "java number";
inline constexpr std::string_view kAddMonths = "add months";
inline constexpr std::string_view kMonthsBetween = "months between";
inline constexpr std::string_view kReadTime = "read time";
inline constexpr std::string_view kReadJavaTime = "read java time";
inline constexpr std::string_view kWriteJavaTime = "write java time";

// Every built-in. Among overloads that fit equally well, the earlier is chosen.
const std::vector<Builtin>& builtins();

// Text from a user, made short and safe enough to quote in a message.
std::string excerpt(std::string_view text);

// Reads an INTERVAL: what parse_duration reads, optionally followed by hours:minutes[:seconds].
std::optional<Duration> parse_interval(std::string_view text);

}  // namespace hw
