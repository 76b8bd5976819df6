#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/expr/casts.hpp"
#include "runtime/expr/decimal_math.hpp"
#include "runtime/expr/kernel.hpp"

// The planner chooses each call's result type, and gives = operands of one scale.
namespace hw::kernel {
namespace {

using decimal::Rounding;

DecimalText spelt(CallContext& call, const std::optional<Decimal>& number,
                  RowError otherwise = "the result has too many digits for its DECIMAL") {
  if (!number) call.error = otherwise;
  return DecimalText(number.value_or(Decimal()));
}

// Of two canonical spellings, with any scales.
int compare(Text a, Text b) {
  if (a.starts_with('-') != b.starts_with('-')) return a.starts_with('-') ? -1 : 1;
  if (a.starts_with('-')) std::swap(a, b);
  const auto point = [](Text number) { return std::ranges::find(number, '.') - number.begin(); };
  if (const auto longer = point(a) - point(b); longer != 0) return static_cast<int>(longer);
  const std::size_t shared = std::min(a.size(), b.size());
  if (const int order = a.substr(0, shared).compare(b.substr(0, shared)); order != 0) return order;
  const auto has_more = [&](Text number) {
    return number.find_first_not_of(".0", shared) != Text::npos;
  };
  return int{has_more(a)} - int{has_more(b)};
}

Decimal negated(Decimal number) {
  return {static_cast<Int128>(0 - static_cast<UInt128>(number.units)), number.scale};
}

template <std::optional<Decimal> (*operation)(Decimal, Decimal, Digits), bool divides = false>
void add_operator(FunctionRegistry& registry, std::string_view name) {
  registry.add(name, {kDecimal, kDecimal}, kDecimal, [](CallContext& call, Text a, Text b) {
    const Decimal right = read_decimal(b);
    if (divides && right.units == 0) return spelt(call, std::nullopt, kDivisionByZero);
    return spelt(call, operation(read_decimal(a), right, call.digits()));
  });
}

std::optional<Decimal> subtract(Decimal left, Decimal right, Digits result) {
  return decimal::add(left, negated(right), result);
}

template <Rounding rounding>
void add_rounding(FunctionRegistry& registry, std::string_view name) {
  registry.add(name, {kDecimal, kInt}, kDecimal, [](CallContext& call, Text number, Int places) {
    return spelt(call, decimal::round(read_decimal(number), places, rounding, call.digits()));
  });
}

void add_decimal_casts(FunctionRegistry& registry) {
  registry.add("cast", {kDecimal}, kDecimal, [](CallContext& call, Text number) {
    return spelt(call, decimal::fit(read_decimal(number), call.digits()));
  });
  registry.add("cast", {kInt}, kDecimal, [](CallContext& call, Int number) {
    return spelt(call, decimal::fit({number, 0}, call.digits()));
  });
  // From its shortest digits, so that 1.005 rounds as it was written.
  registry.add("cast", {kReal}, kDecimal, [](CallContext& call, double number) {
    return spelt(call, parse_decimal(fmt::format("{}", number), call.digits()));
  });
  registry.add("cast", {kText}, kDecimal, [](CallContext& call, Text text) {
    return spelt(call, parse_decimal(trimmed(text), call.digits()),
                 "not a number that fits this DECIMAL");
  });
  registry.add("cast", {kDecimal}, kText, [](Text number) { return number; });
  registry.add("cast", {kDecimal}, kReal, [](Text number) {
    double real = 0;
    std::from_chars(number.begin(), number.end(), real);
    return real;
  });
  registry.add("cast", {kDecimal}, kInt, [](RowError& error, Text number) {
    const std::optional<Decimal> whole = decimal::fit(read_decimal(number), {Digits::kMost, 0});
    const auto narrow = static_cast<Int>(whole.value_or(Decimal()).units);
    if (!whole || whole->units != narrow) error = kIntegerOverflow;
    return narrow;
  });
}

}  // namespace

void add_decimal_functions(FunctionRegistry& registry) {
  registry.add("=", {kDecimal, kDecimal}, kBool, [](Text a, Text b) -> Bool { return a == b; });
  // For an operand of =. One that does not fit keeps its own scale, and so equals no other.
  registry.add("to scale", {kDecimal}, kDecimal, [](CallContext& call, Text text) {
    const Decimal number = read_decimal(text);
    return DecimalText(decimal::fit(number, call.digits()).value_or(number));
  });
  registry.add("<>", {kDecimal, kDecimal}, kBool,
               [](Text a, Text b) -> Bool { return compare(a, b) != 0; });
  registry.add("<", {kDecimal, kDecimal}, kBool,
               [](Text a, Text b) -> Bool { return compare(a, b) < 0; });
  registry.add("<=", {kDecimal, kDecimal}, kBool,
               [](Text a, Text b) -> Bool { return compare(a, b) <= 0; });

  add_operator<decimal::add>(registry, "+");
  add_operator<subtract>(registry, "-");
  add_operator<decimal::multiply>(registry, "*");
  add_operator<decimal::divide, true>(registry, "/");
  add_operator<decimal::remainder, true>(registry, "%");
  registry.add("-", {kDecimal}, kDecimal,
               [](Text number) { return DecimalText(negated(read_decimal(number))); });
  registry.add("abs", {kDecimal}, kDecimal,
               [](Text number) { return number.substr(number.starts_with('-') ? 1 : 0); });

  add_rounding<Rounding::nearest>(registry, "round");
  add_rounding<Rounding::towards_zero>(registry, "trunc");
  add_rounding<Rounding::down>(registry, "floor");
  add_rounding<Rounding::up>(registry, "ceil");
  add_decimal_casts(registry);
}

}  // namespace hw::kernel
