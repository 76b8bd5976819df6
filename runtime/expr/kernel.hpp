#pragma once

#include <array>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "runtime/columns/stream.hpp"
#include "runtime/expr/builtin.hpp"

// Turns a lambda on cells into a Builtin on columns.
namespace hw::kernel {

using Bool = std::uint8_t;
using Int = std::int64_t;
using Text = std::string_view;

// A lambda that can fail takes a Fault& first, and sets it to the reason.
using Fault = const char*;

inline constexpr Type kBool = Type::boolean;
inline constexpr Type kInt = Type::bigint;
inline constexpr Type kReal = Type::real;
inline constexpr Type kText = Type::text;
inline constexpr Type kBytes = Type::bytes;
inline constexpr Type kTime = Type::timestamp;

inline constexpr Fault kIntegerOverflow = "the result is out of range for BIGINT";
inline constexpr Fault kDivisionByZero = "division by zero";
inline constexpr Fault kTextTooLong = "the result would be longer than 16 MiB";

template <class Function, bool can_fail, class... Cells, std::size_t... place>
void run_rows(const Invocation& call, std::index_sequence<place...>) {
  const std::array<Argument, sizeof...(Cells)> arguments{call.arguments[place]...};
  for (const std::uint32_t row : call.rows) {
    Fault fault = nullptr;
    const auto result = [&] {
      if constexpr (can_fail) {
        return Function{}(fault, arguments[place].template at<Cells>(row)...);
      } else {
        return Function{}(arguments[place].template at<Cells>(row)...);
      }
    }();
    if (fault != nullptr) [[unlikely]] {
      call.reject(row, fault);
    } else if constexpr (std::is_class_v<decltype(result)>) {
      call.answer.set(row, Text(result));
    } else {
      call.answer.set(row, result);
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

template <class Function, class Result, class... Cells>
Kernel<Function, false, Cells...> kernel_of(Result (Function::*)(Cells...) const);
template <class Function, class Result, class... Cells>
Kernel<Function, true, Cells...> kernel_of(Result (Function::*)(Fault&, Cells...) const);

class Library {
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

void add_arithmetic(Library& library);
void add_casts(Library& library);
void add_text_functions(Library& library);
void add_time_functions(Library& library);

// The nearest BIGINT, or of two the even one.
Int to_integer(Fault& fault, double number);

}  // namespace hw::kernel
