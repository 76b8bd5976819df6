#include <cmath>
#include <limits>
#include <numbers>

#include "runtime/expr/kernel.hpp"

namespace hw::kernel {
namespace {

constexpr Fault kRealOverflow = "the result is out of range for DOUBLE PRECISION";

// As in PostgreSQL, infinity may be passed on but not made.
double checked(Fault& fault, double result, double a, double b = 0) {
  if (std::isinf(result) && !std::isinf(a) && !std::isinf(b)) fault = kRealOverflow;
  return result;
}

Int subtract(Fault& fault, Int a, Int b) {
  Int result = 0;
  if (__builtin_sub_overflow(a, b, &result)) fault = kIntegerOverflow;
  return result;
}

double logarithm_operand(Fault& fault, double x) {
  if (x <= 0) fault = "a logarithm needs a number above zero";
  return x;
}

double sine_operand(Fault& fault, double x) {
  if (std::abs(x) > 1) fault = "asin and acos need a number from -1 to 1";
  return x;
}

// Applies `whole` at a decimal place.
double at_digit(double x, Int digits, double (*whole)(double)) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  if (!std::isfinite(x)) return x;
  if (digits < 0) return std::isinf(scale) ? 0 : whole(x / scale) * scale;
  const double scaled = x * scale;
  if (!(std::abs(scaled) < 0x1p52)) return x;
  // 1.005 and 0.29 are stored just short of what was written, and should count as written.
  const double written = std::round(scaled * 2) / 2;
  return whole(written / scale == x ? written : scaled) / scale;
}

void add_integer_operators(Library& library) {
  for (const Type type : {kInt, kInterval}) {
    library.add("+", {type, type}, type, [](Fault& fault, Int a, Int b) {
      if (__builtin_add_overflow(a, b, &a)) fault = kIntegerOverflow;
      return a;
    });
    library.add("-", {type, type}, type, [](Fault& f, Int a, Int b) { return subtract(f, a, b); });
    library.add("-", {type}, type, [](Fault& fault, Int a) { return subtract(fault, 0, a); });
    library.add("+", {type}, type, [](Int a) { return a; });
    library.add("abs", {type}, type,
                [](Fault& fault, Int a) { return a < 0 ? subtract(fault, 0, a) : a; });
  }
  library.add("*", {kInt, kInt}, kInt, [](Fault& fault, Int a, Int b) {
    Int product = 0;
    if (__builtin_mul_overflow(a, b, &product)) fault = kIntegerOverflow;
    return product;
  });
  library.add("/", {kInt, kInt}, kInt, [](Fault& fault, Int a, Int b) {
    if (b == 0) fault = kDivisionByZero;
    return b == 0 || b == -1 ? subtract(fault, 0, a) : a / b;
  });
  library.add("%", {kInt, kInt}, kInt, [](Fault& fault, Int a, Int b) {
    if (b == 0) fault = kDivisionByZero;
    return b == 0 || b == -1 ? 0 : a % b;
  });
  library.add("&", {kInt, kInt}, kInt, [](Int a, Int b) { return a & b; });
  library.add("|", {kInt, kInt}, kInt, [](Int a, Int b) { return a | b; });
  library.add("#", {kInt, kInt}, kInt, [](Int a, Int b) { return a ^ b; });
  library.add("~", {kInt}, kInt, [](Int a) { return ~a; });
  library.add("<<", {kInt, kInt}, kInt, [](Int a, Int b) { return a << (b & 63); });
  library.add(">>", {kInt, kInt}, kInt, [](Int a, Int b) { return a >> (b & 63); });
  library.add("sign", {kInt}, kInt, [](Int a) -> Int { return (a > 0) - (a < 0); });
}

void add_real_operators(Library& library) {
  library.add("+", {kReal, kReal}, kReal,
              [](Fault& fault, double a, double b) { return checked(fault, a + b, a, b); });
  library.add("-", {kReal, kReal}, kReal,
              [](Fault& fault, double a, double b) { return checked(fault, a - b, a, b); });
  library.add("*", {kReal, kReal}, kReal,
              [](Fault& fault, double a, double b) { return checked(fault, a * b, a, b); });
  library.add("/", {kReal, kReal}, kReal, [](Fault& fault, double a, double b) {
    if (b != 0 || std::isnan(a)) return checked(fault, a / b, a);
    fault = kDivisionByZero;
    return a;
  });
  library.add("%", {kReal, kReal}, kReal, [](Fault& fault, double a, double b) {
    if (b == 0) fault = kDivisionByZero;
    return std::fmod(a, b);
  });
  library.add("^", {kReal, kReal}, kReal, [](Fault& fault, double a, double b) {
    const double power = checked(fault, std::pow(a, b), a, b);
    if (a == 0 && b < 0) fault = "zero has no negative power";
    if (a < 0 && std::isnan(power) && !std::isnan(b)) {
      fault = "a negative number has no fractional power";
    }
    return power;
  });
  library.add("-", {kReal}, kReal, [](double a) { return -a; });
  library.add("+", {kReal}, kReal, [](double a) { return a; });
}

template <double (*function)(double)>
void add_total(Library& library, std::string_view name) {
  library.add(name, {kReal}, kReal, [](double x) { return function(x); });
}

void add_real_functions(Library& library) {
  add_total<std::fabs>(library, "abs");
  add_total<std::ceil>(library, "ceil");
  add_total<std::floor>(library, "floor");
  add_total<std::round>(library, "round");
  add_total<std::trunc>(library, "trunc");
  add_total<std::cbrt>(library, "cbrt");
  add_total<std::sin>(library, "sin");
  add_total<std::cos>(library, "cos");
  add_total<std::tan>(library, "tan");
  add_total<std::atan>(library, "atan");
  library.add("round", {kReal, kInt}, kReal,
              [](double x, Int digits) { return at_digit(x, digits, std::round); });
  library.add("trunc", {kReal, kInt}, kReal,
              [](double x, Int digits) { return at_digit(x, digits, std::trunc); });
  library.add("sign", {kReal}, kReal, [](double x) -> double { return (x > 0) - (x < 0); });
  library.add("sqrt", {kReal}, kReal, [](Fault& fault, double x) {
    if (x < 0) fault = "a negative number has no square root";
    return std::sqrt(x);
  });
  library.add("exp", {kReal}, kReal, [](Fault& f, double x) { return checked(f, std::exp(x), x); });
  library.add("ln", {kReal}, kReal,
              [](Fault& fault, double x) { return std::log(logarithm_operand(fault, x)); });
  library.add("log10", {kReal}, kReal,
              [](Fault& fault, double x) { return std::log10(logarithm_operand(fault, x)); });
  library.add("log", {kReal, kReal}, kReal, [](Fault& fault, double base, double x) {
    if (base == 1) fault = kDivisionByZero;
    return std::log2(logarithm_operand(fault, x)) / std::log2(logarithm_operand(fault, base));
  });
  library.add("asin", {kReal}, kReal,
              [](Fault& fault, double x) { return std::asin(sine_operand(fault, x)); });
  library.add("acos", {kReal}, kReal,
              [](Fault& fault, double x) { return std::acos(sine_operand(fault, x)); });
  library.add("atan2", {kReal, kReal}, kReal, [](double y, double x) { return std::atan2(y, x); });
  library.add("degrees", {kReal}, kReal, [](double x) { return x / (std::numbers::pi / 180); });
  library.add("radians", {kReal}, kReal, [](double x) { return x * (std::numbers::pi / 180); });
  library.add("isnan", {kReal}, kBool, [](double x) -> Bool { return std::isnan(x); });
}

}  // namespace

Int to_integer(Fault& fault, double number) {
  const double whole = std::nearbyint(number);
  if (whole >= -0x1p63 && whole < 0x1p63) return static_cast<Int>(whole);
  fault = kIntegerOverflow;
  return 0;
}

void add_arithmetic(Library& library) {
  add_integer_operators(library);
  add_real_operators(library);
  add_real_functions(library);
  library.alias("mod", "%");
  library.alias("power", "^");
  library.alias("pow", "^");
  library.alias("ceiling", "ceil");
  library.alias("log", "log10");
}

}  // namespace hw::kernel
