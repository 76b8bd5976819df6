#pragma once

#include <array>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "runtime/columns/stream.hpp"
#include "runtime/expr/builtin.hpp"

// Turns a lambda on single values into a Builtin that loops over a batch.
namespace hw::kernel {

using Bool = std::uint8_t;
using Int = std::int64_t;
using Text = std::string_view;

// A lambda that can fail takes a RowError& first, and sets it to the reason.
using RowError = const char*;

inline constexpr Type kBool = Type::boolean;
inline constexpr Type kInt = Type::bigint;
inline constexpr Type kReal = Type::real;
inline constexpr Type kText = Type::text;
inline constexpr Type kBytes = Type::bytes;
inline constexpr Type kTime = Type::timestamp;

inline constexpr RowError kIntegerOverflow = "the result is out of range for BIGINT";
inline constexpr RowError kDivisionByZero = "division by zero";
inline constexpr RowError kTextTooLong = "the result would be longer than 16 MiB";

template <class Function, bool can_fail, class... Cells, std::size_t... index>
void run_rows(const Invocation& call, std::index_sequence<index...>) {
  const std::array<Argument, sizeof...(Cells)> arguments{call.arguments[index]...};
  for (const std::uint32_t row : call.rows) {
    RowError error = nullptr;
    const auto result = [&] {
      if constexpr (can_fail) {
        return Function{}(error, arguments[index].template at<Cells>(row)...);
      } else {
        return Function{}(arguments[index].template at<Cells>(row)...);
      }
    }();
    if (error != nullptr) [[unlikely]] {
      call.reject(row, error);
    } else if constexpr (std::is_class_v<decltype(result)>) {
      call.result.set(row, Text(result));
    } else {
      call.result.set(row, result);
    }
  }
}

template <class Function, bool fails, class... Cells>
struct Kernel {
  static constexpr bool kCanFail = fails;
  static void run(const Invocation& call) {
    run_rows<Function, fails, Cells...>(call, std::index_sequence_for<Cells...>());
  }
};

// Only declared: they deduce a lambda's parameter types, and whether it can fail.
template <class Function, class Result, class... Cells>
Kernel<Function, false, Cells...> kernel_of(Result (Function::*)(Cells...) const);
template <class Function, class Result, class... Cells>
Kernel<Function, true, Cells...> kernel_of(Result (Function::*)(RowError&, Cells...) const);

// Collects the built-ins. Each file of functions has an add_... function that fills it.
class FunctionRegistry {
 public:
  template <class Function>
  void add(std::string_view name, std::initializer_list<Type> parameters, Type result, Function) {
    using Made = decltype(kernel_of(&Function::operator()));
    add(name, parameters, result, Made::kCanFail, Made::run);
  }

  // Gives every function called `name` a second name.
  void alias(std::string_view other, std::string_view name);

  std::vector<Builtin> functions;

 private:
  void add(std::string_view name, std::initializer_list<Type> parameters, Type result,
           bool can_fail, void (*run)(const Invocation&));
};

void add_arithmetic(FunctionRegistry& registry);
void add_casts(FunctionRegistry& registry);
void add_text_functions(FunctionRegistry& registry);
void add_time_functions(FunctionRegistry& registry);

// Rounds to the nearest BIGINT, with ties to even.
Int to_integer(RowError& error, double number);

}  // namespace hw::kernel
