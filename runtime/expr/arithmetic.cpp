#include <cmath>
#include <limits>
#include <numbers>

#include "runtime/expr/kernel.hpp"

namespace hw::kernel {
namespace {

constexpr RowError kRealOverflow = "the result is out of range for DOUBLE PRECISION";

// As in PostgreSQL, an infinite result is an overflow unless an operand was infinite.
double checked(RowError& error, double result, double a, double b = 0) {
  if (std::isinf(result) && !std::isinf(a) && !std::isinf(b)) error = kRealOverflow;
  return result;
}

Int subtract(RowError& error, Int a, Int b) {
  Int result = 0;
  if (__builtin_sub_overflow(a, b, &result)) error = kIntegerOverflow;
  return result;
}

double logarithm_operand(RowError& error, double x) {
  if (x <= 0) error = "a logarithm needs a number above zero";
  return x;
}

double sine_operand(RowError& error, double x) {
  if (std::abs(x) > 1) error = "asin and acos need a number from -1 to 1";
  return x;
}

// Rounds or truncates, as `whole` does, to `digits` decimal places.
double round_at_digit(double x, Int digits, double (*whole)(double)) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  if (!std::isfinite(x)) return x;
  if (digits < 0) return std::isinf(scale) ? 0 : whole(x / scale) * scale;
  const double scaled = x * scale;
  if (!(std::abs(scaled) < 0x1p52)) return x;
  // 1.005 and 0.29 are stored as slightly less than they were written, but should round as written.
  const double written = std::round(scaled * 2) / 2;
  return whole(written / scale == x ? written : scaled) / scale;
}

void add_integer_operators(FunctionRegistry& registry) {
  for (const Type type : {kInt, kInterval}) {
    registry.add("+", {type, type}, type, [](RowError& error, Int a, Int b) {
      if (__builtin_add_overflow(a, b, &a)) error = kIntegerOverflow;
      return a;
    });
    registry.add("-", {type, type}, type,
                 [](RowError& f, Int a, Int b) { return subtract(f, a, b); });
    registry.add("-", {type}, type, [](RowError& error, Int a) { return subtract(error, 0, a); });
    registry.add("+", {type}, type, [](Int a) { return a; });
    registry.add("abs", {type}, type,
                 [](RowError& error, Int a) { return a < 0 ? subtract(error, 0, a) : a; });
  }
  registry.add("*", {kInt, kInt}, kInt, [](RowError& error, Int a, Int b) {
    Int product = 0;
    if (__builtin_mul_overflow(a, b, &product)) error = kIntegerOverflow;
    return product;
  });
  registry.add("/", {kInt, kInt}, kInt, [](RowError& error, Int a, Int b) {
    if (b == 0) error = kDivisionByZero;
    return b == 0 || b == -1 ? subtract(error, 0, a) : a / b;
  });
  registry.add("%", {kInt, kInt}, kInt, [](RowError& error, Int a, Int b) {
    if (b == 0) error = kDivisionByZero;
    return b == 0 || b == -1 ? 0 : a % b;
  });
  registry.add("&", {kInt, kInt}, kInt, [](Int a, Int b) { return a & b; });
  registry.add("|", {kInt, kInt}, kInt, [](Int a, Int b) { return a | b; });
  registry.add("#", {kInt, kInt}, kInt, [](Int a, Int b) { return a ^ b; });
  registry.add("~", {kInt}, kInt, [](Int a) { return ~a; });
  registry.add("<<", {kInt, kInt}, kInt, [](Int a, Int b) { return a << (b & 63); });
  registry.add(">>", {kInt, kInt}, kInt, [](Int a, Int b) { return a >> (b & 63); });
  registry.add("sign", {kInt}, kInt, [](Int a) -> Int { return (a > 0) - (a < 0); });
}

void add_real_operators(FunctionRegistry& registry) {
  registry.add("+", {kReal, kReal}, kReal,
               [](RowError& error, double a, double b) { return checked(error, a + b, a, b); });
  registry.add("-", {kReal, kReal}, kReal,
               [](RowError& error, double a, double b) { return checked(error, a - b, a, b); });
  registry.add("*", {kReal, kReal}, kReal,
               [](RowError& error, double a, double b) { return checked(error, a * b, a, b); });
  registry.add("/", {kReal, kReal}, kReal, [](RowError& error, double a, double b) {
    if (b != 0 || std::isnan(a)) return checked(error, a / b, a);
    error = kDivisionByZero;
    return a;
  });
  registry.add("%", {kReal, kReal}, kReal, [](RowError& error, double a, double b) {
    if (b == 0) error = kDivisionByZero;
    return std::fmod(a, b);
  });
  registry.add("^", {kReal, kReal}, kReal, [](RowError& error, double a, double b) {
    const double power = checked(error, std::pow(a, b), a, b);
    if (a == 0 && b < 0) error = "zero has no negative power";
    if (a < 0 && std::floor(b) < b) error = "a negative number has no fractional power";
    return power;
  });
  registry.add("-", {kReal}, kReal, [](double a) { return -a; });
  registry.add("+", {kReal}, kReal, [](double a) { return a; });
}

// Adds a function of one DOUBLE PRECISION that never fails.
template <double (*function)(double)>
void add_infallible(FunctionRegistry& registry, std::string_view name) {
  registry.add(name, {kReal}, kReal, [](double x) { return function(x); });
}

void add_real_functions(FunctionRegistry& registry) {
  add_infallible<std::fabs>(registry, "abs");
  add_infallible<std::ceil>(registry, "ceil");
  add_infallible<std::floor>(registry, "floor");
  add_infallible<std::round>(registry, "round");
  add_infallible<std::trunc>(registry, "trunc");
  add_infallible<std::cbrt>(registry, "cbrt");
  add_infallible<std::sin>(registry, "sin");
  add_infallible<std::cos>(registry, "cos");
  add_infallible<std::tan>(registry, "tan");
  add_infallible<std::atan>(registry, "atan");
  registry.add("round", {kReal, kInt}, kReal,
               [](double x, Int digits) { return round_at_digit(x, digits, std::round); });
  registry.add("trunc", {kReal, kInt}, kReal,
               [](double x, Int digits) { return round_at_digit(x, digits, std::trunc); });
  registry.add("sign", {kReal}, kReal, [](double x) -> double { return (x > 0) - (x < 0); });
  registry.add("sqrt", {kReal}, kReal, [](RowError& error, double x) {
    if (x < 0) error = "a negative number has no square root";
    return std::sqrt(x);
  });
  registry.add("exp", {kReal}, kReal,
               [](RowError& f, double x) { return checked(f, std::exp(x), x); });
  registry.add("ln", {kReal}, kReal,
               [](RowError& error, double x) { return std::log(logarithm_operand(error, x)); });
  registry.add("log10", {kReal}, kReal,
               [](RowError& error, double x) { return std::log10(logarithm_operand(error, x)); });
  registry.add("log", {kReal, kReal}, kReal, [](RowError& error, double base, double x) {
    if (base == 1) error = kDivisionByZero;
    return std::log2(logarithm_operand(error, x)) / std::log2(logarithm_operand(error, base));
  });
  registry.add("asin", {kReal}, kReal,
               [](RowError& error, double x) { return std::asin(sine_operand(error, x)); });
  registry.add("acos", {kReal}, kReal,
               [](RowError& error, double x) { return std::acos(sine_operand(error, x)); });
  registry.add("atan2", {kReal, kReal}, kReal, [](double y, double x) { return std::atan2(y, x); });
  registry.add("degrees", {kReal}, kReal, [](double x) { return x / (std::numbers::pi / 180); });
  registry.add("radians", {kReal}, kReal, [](double x) { return x * (std::numbers::pi / 180); });
  registry.add("isnan", {kReal}, kBool, [](double x) -> Bool { return std::isnan(x); });
}

}  // namespace

Int to_integer(RowError& error, double number) {
  const double whole = std::nearbyint(number);
  if (whole >= -0x1p63 && whole < 0x1p63) return static_cast<Int>(whole);
  error = kIntegerOverflow;
  return 0;
}

void add_arithmetic(FunctionRegistry& registry) {
  add_integer_operators(registry);
  add_real_operators(registry);
  add_real_functions(registry);
  registry.alias("mod", "%");
  registry.alias("power", "^");
  registry.alias("pow", "^");
  registry.alias("ceiling", "ceil");
  registry.alias("log", "log10");
}

}  // namespace hw::kernel
