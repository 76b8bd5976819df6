#pragma once

#include <array>
#include <initializer_list>
#include <optional>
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
inline constexpr Type kDecimal = Type::decimal;  // with any digits

inline constexpr RowError kIntegerOverflow = "the result is out of range for BIGINT";
inline constexpr RowError kDivisionByZero = "division by zero";
inline constexpr RowError kTextTooLong = "the result would be longer than 16 MiB";

inline constexpr RowError kTimeOverflow = "the result is outside the years 1 to 9999";

// In place of a RowError&, for a lambda that also needs its result's type or a state of its own.
struct CallContext {
  Digits digits() const { return digits_of(invocation.type); }

  template <class State>
  State& state() {
    if (!invocation.state) invocation.state = std::make_shared<State>();
    return *static_cast<State*>(invocation.state.get());
  }

  const Invocation& invocation;
  RowError error = nullptr;
};

template <class Result>
void set_result(ResultVector& into, std::uint32_t row, const Result& result) {
  if constexpr (requires { result.has_value(); }) {
    result ? set_result(into, row, *result) : into.set_null(row);
  } else if constexpr (std::is_class_v<Result>) {
    into.set(row, Text(result));
  } else {
    into.set(row, result);
  }
}

// `First` is the lambda's parameter before its cells, or void. An empty optional result is NULL.
template <class Function, class First, class... Cells, std::size_t... index>
void run_rows(const Invocation& call, std::index_sequence<index...>) {
  const std::array<Argument, sizeof...(Cells)> arguments{call.arguments[index]...};
  for (const std::uint32_t row : call.rows) {
    CallContext context{call};
    const auto result = [&] {
      if constexpr (std::is_same_v<First, CallContext>) {
        return Function{}(context, arguments[index].template at<Cells>(row)...);
      } else if constexpr (std::is_same_v<First, RowError>) {
        return Function{}(context.error, arguments[index].template at<Cells>(row)...);
      } else {
        return Function{}(arguments[index].template at<Cells>(row)...);
      }
    }();
    if (context.error != nullptr) [[unlikely]] {
      call.reject(row, context.error);
    } else {
      set_result(call.result, row, result);
    }
  }
}

template <class Function, class First, class... Cells>
struct Kernel {
  static constexpr bool kCanFail = !std::is_void_v<First>;

  static void run(const Invocation& call) {
    run_rows<Function, First, Cells...>(call, std::index_sequence_for<Cells...>());
  }
};

// Only declared: they deduce a lambda's parameter types, and whether it can fail.
template <class Function, class Result, class... Cells>
Kernel<Function, void, Cells...> kernel_of(Result (Function::*)(Cells...) const);
template <class Function, class Result, class First, class... Cells>
Kernel<Function, First, Cells...> kernel_of(Result (Function::*)(First&, Cells...) const);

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
void add_time_texts(FunctionRegistry& registry);
void add_month_functions(FunctionRegistry& registry);
void add_decimal_functions(FunctionRegistry& registry);
void add_regex_functions(FunctionRegistry& registry);
void add_json_functions(FunctionRegistry& registry);

inline std::string within_limit(RowError& error, std::string& result) {
  if (result.size() > kMaxRowBytes) error = kTextTooLong;
  return std::move(result);
}

// Rounds to the nearest BIGINT, with ties to even.
Int to_integer(RowError& error, double number);

}  // namespace hw::kernel
