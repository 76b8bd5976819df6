#include <limits>
#include <numbers>

#include "runtime/sql/decimals.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

BoundExprPtr make_real(double value, SqlLocation location) {
  return make_constant(Type::real, {.type = Type::real, .real = value}, location);
}

BoundExprPtr equals(const BoundExprPtr& x, double value) {
  return call("=", {x, make_real(value, x->location)}, x->location);
}

// As a test for `unless`: a constant if `a` is one that does not hold, or if both are constants.
BoundExprPtr both(const BoundExprPtr& a, const BoundExprPtr& b) {
  return unless(a, b, [&] { return make_boolean(false, a->location); });
}

BoundExprPtr logarithm(std::string_view function, const BoundExprPtr& x) {
  const SqlLocation location = x->location;
  return unless(is_negative(x), make_real(kNotANumber, location), [&] {
    return unless(equals(x, 0), make_real(-kInfinity, location),
                  [&] { return call(function, {x}, location); });
  });
}

}  // namespace

// These keep the type of their argument, and round its decimal digits with ties away from zero.
BoundExprPtr bind_rounding(const FunctionCall& call) {
  const tree::Exprs& written = call.written.operands;
  if (written.size() == 2 && written[1]->kind == tree::Expr::Kind::named)
    return bind_time_rounding(call);
  const bool has_digits = is_among(call.name(), "round truncate");
  BoundExprs arguments = call.arguments(1, has_digits ? 2 : 1);
  const std::string_view function =
      call.name() == "truncate" ? "trunc" : std::string_view(call.name());
  const BoundExprPtr number = arguments[0];
  const SqlLocation location = call.location();
  if (number->type == Type::bigint) {
    arguments[0] = as_decimal(number);
    return arguments.size() == 1 ? number
                                 : cast(call.call(function, arguments), Type::bigint, location);
  }
  if (number->type != Type::real || !has_digits) return call.call(function, arguments);
  const BoundExprPtr inexact = call.call(function, arguments);
  arguments[0] = cast(number, decimal_type({Digits::kMost, 20}), location);
  return make_coalesce(
      {try_or_null(cast(call.call(function, arguments), Type::real, location)), inexact}, location);
}

// Outside their domains, these give what Java gives, where PostgreSQL's would reject the row.
BoundExprPtr bind_partial_function(const FunctionCall& call) {
  const SqlLocation location = call.location();
  const BoundExprPtr x = coerce(call.arguments(1, 1)[0], Type::real, call.name());
  const BoundExprPtr outside =
      call.name() == "sqrt" ? is_negative(x)
                            : call.call("<", {make_real(1, location), call.call("abs", {x})});
  return unless(outside, make_real(kNotANumber, location),
                [&] { return call.call(call.name(), {x}); });
}

BoundExprPtr bind_power(const FunctionCall& call) {
  const SqlLocation location = call.location();
  const BoundExprs arguments = call.arguments(2, 2);
  const BoundExprPtr x = coerce(arguments[0], Type::real, call.name());
  const BoundExprPtr y = coerce(arguments[1], Type::real, call.name());
  const BoundExprPtr has_fraction = call.call("<>", {y, call.call("trunc", {y})});
  return unless(both(has_fraction, is_negative(x)), make_real(kNotANumber, location), [&] {
    return unless(both(is_negative(y), equals(x, 0)), make_real(kInfinity, location), [&] {
      return call.call("power", {x, y});
    });
  });
}

BoundExprPtr bind_exp(const FunctionCall& call) {
  constexpr double kLargestExponent = 709.782712893384;
  const SqlLocation location = call.location();
  const BoundExprPtr x = coerce(call.arguments(1, 1)[0], Type::real, call.name());
  // The product keeps a NaN, which compares as the greatest number.
  return unless(call.call("<", {make_real(kLargestExponent, location), x}),
                call.call("*", {x, make_real(kInfinity, location)}),
                [&] { return call.call("exp", {x}); });
}

BoundExprPtr bind_logarithm(const FunctionCall& call) {
  const SqlLocation location = call.location();
  BoundExprs arguments = call.arguments(1, call.name() == "log" ? 2 : 1);
  if (call.name() == "log2") arguments.insert(arguments.begin(), make_real(2, location));
  for (BoundExprPtr& argument : arguments) argument = coerce(argument, Type::real, call.name());
  BoundExprPtr result = logarithm(call.name() == "log10" ? "log10" : "ln", arguments.back());
  if (arguments.size() == 1) return result;
  return unless(equals(arguments[0], 1), call.call("*", {result, make_real(kInfinity, location)}),
                [&] {
                  return call.call("/", {result, logarithm("ln", arguments[0])});
                });
}

BoundExprPtr bind_e(const FunctionCall& call) {
  call.expect_arguments(0, 0);
  return make_real(std::numbers::e, call.location());
}

}  // namespace hw::sql
