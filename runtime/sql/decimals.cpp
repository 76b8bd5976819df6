#include "runtime/sql/decimals.hpp"

#include <algorithm>
#include <charconv>

#include "runtime/expr/casts.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

constexpr int kLeastScale = 6;

// Past 38 digits, those before the point come first, but up to `least_scale` are kept after it.
Digits fitted(int whole, int scale, int least_scale = kLeastScale) {
  if (whole + scale <= Digits::kMost) return {std::max(whole + scale, 1), scale};
  return {Digits::kMost, std::max(Digits::kMost - whole, std::min(scale, least_scale))};
}

Digits result_of(std::string_view symbol, Digits a, Digits b) {
  const int scale = std::max(a.scale, b.scale);
  if (symbol == "*") return fitted(a.whole() + b.whole() + 1, a.scale + b.scale);
  if (symbol == "/")
    return fitted(a.whole() + b.scale, std::max(kLeastScale, a.scale + b.precision + 1));
  if (symbol == "%") return fitted(std::min(a.whole(), b.whole()), scale);
  return fitted(std::max(a.whole(), b.whole()) + 1, scale);
}

BoundExprPtr apply_exact(std::string_view name, const BoundExprs& arguments, Type result,
                         SqlLocation location) {
  std::vector<Type> parameters;
  for (const BoundExprPtr& argument : arguments) parameters.push_back(stored_type(argument->type));
  return apply_builtin(*find_builtin(name, parameters), arguments, result, location);
}

// With the places that it was written with. Null if no DECIMAL holds it.
BoundExprPtr exact_literal(std::string_view text, SqlLocation location) {
  const std::size_t end = std::min(text.find_first_of("eE"), text.size());
  std::int32_t exponent = 0;
  if (end < text.size()) {
    std::from_chars(text.begin() + end + (text.substr(end + 1).starts_with('+') ? 2 : 1),
                    text.end(), exponent);
  }
  const std::size_t point = text.find('.');
  const std::int64_t places = point < end ? static_cast<std::int64_t>(end - point - 1) : 0;
  const std::int64_t scale = std::max<std::int64_t>(places - exponent, 0);
  if (scale > Digits::kMost) return nullptr;
  const std::optional<Decimal> number =
      parse_decimal(text, {Digits::kMost, static_cast<int>(scale)});
  if (!number) return nullptr;
  const DecimalText spelt(*number);
  return make_constant(decimal_type(digits_of(spelt).value()),
                       {.type = Type::decimal, .bytes = spelt}, location);
}

// A quoted number keeps its digits too.
BoundExprPtr exact_operand(const BoundExprPtr& operand) {
  return operand->is_untyped ? exact_literal(trimmed(operand->text), operand->location)
                             : as_decimal(operand);
}

BoundExprPtr round_decimal(std::string_view name, const BoundExprs& arguments,
                           SqlLocation location) {
  const Digits digits = digits_of(arguments[0]->type);
  const BoundExprPtr places =
      arguments.size() == 1 ? make_integer(0, location) : coerce(arguments[1], Type::bigint, name);
  const int scale =
      places->is_value()
          ? static_cast<int>(std::clamp<std::int64_t>(places->number, 0, digits.scale))
          : digits.scale;
  const Digits result{std::min(digits.whole() + 1 + scale, Digits::kMost), scale};
  return apply_exact(name == "ceiling" ? "ceil" : name, {arguments[0], places},
                     decimal_type(result), location);
}

// = compares bytes, so that it can be a join's key. Its operands need one scale, but not one
// precision.
BoundExprPtr equate_decimals(BoundExprs operands, Type common, SqlLocation location) {
  for (BoundExprPtr& operand : operands) {
    if (digits_of(operand->type).scale == digits_of(common).scale) continue;
    if (digits_of(operand->type).whole() <= digits_of(common).whole()) {
      operand = cast(operand, common, location);
      continue;
    }
    const bool can_fail = operand->can_fail;
    operand = amended(apply_exact("to scale", {operand}, common, location),
                      [&](BoundExpr& scaled) { scaled.can_fail = can_fail; });
  }
  return apply_exact("=", operands, Type::boolean, location);
}

}  // namespace

BoundExprPtr as_decimal(const BoundExprPtr& number) {
  if (is_decimal(number->type)) return number;
  if (number->type != Type::bigint) {
    const std::string_view digits = number->written_digits;
    return digits.find_first_of("eE") == digits.npos ? exact_literal(digits, number->location)
                                                     : nullptr;
  }
  const bool is_small = number->is_value() && std::in_range<std::int32_t>(number->number);
  return cast(number, decimal_type({is_small ? 10 : 19, 0}), number->location);
}

std::optional<Type> common_decimal(const BoundExprs& exprs) {
  if (std::ranges::none_of(exprs, [](const BoundExprPtr& one) { return is_decimal(one->type); }))
    return {};
  int whole = 0;
  int scale = 0;
  for (const BoundExprPtr& expr : exprs) {
    const BoundExprPtr exact = exact_operand(expr);
    if (!exact && expr->type == Type::real) return {};
    whole = std::max(whole, exact ? digits_of(exact->type).whole() : 0);
    scale = std::max(scale, exact ? digits_of(exact->type).scale : 0);
  }
  return decimal_type({std::min(whole + scale, Digits::kMost), scale});
}

BoundExprPtr call_on_decimals(std::string_view name, const BoundExprs& arguments,
                              SqlLocation location) {
  const std::optional<Type> common = common_decimal(arguments);
  if (!common || arguments.size() > 2) return nullptr;
  if (is_among(name, "round trunc") ||
      (is_among(name, "floor ceil ceiling") && arguments.size() == 1)) {
    return is_decimal(arguments[0]->type) ? round_decimal(name, arguments, location) : nullptr;
  }
  if (arguments.size() == 1) {
    if (name == "+") return arguments[0];
    return is_among(name, "- abs") ? apply_exact(name, arguments, *common, location) : nullptr;
  }

  if (name == "mod") name = "%";
  if (!is_among(name, "+ - * / % = <> < <=")) return nullptr;
  BoundExprs operands;
  for (const BoundExprPtr& argument : arguments) {
    const bool is_untyped = argument->is_untyped || argument->type == Type::null;
    const BoundExprPtr exact = exact_operand(argument);
    if (!exact && !is_untyped) return nullptr;
    operands.push_back(exact ? exact : cast(argument, *common, location));
  }
  if (name == "=") return equate_decimals(operands, *common, location);
  if (is_among(name, "<> < <=")) return apply_exact(name, operands, Type::boolean, location);
  const Digits result = result_of(name, digits_of(operands[0]->type), digits_of(operands[1]->type));
  return apply_exact(name, operands, decimal_type(result), location);
}

BoundExprPtr decimal_average(const BoundExprPtr& sum, const BoundExprPtr& count) {
  const Digits digits{Digits::kMost, std::max(digits_of(sum->type).scale, kLeastScale)};
  return apply_exact("/", {sum, as_decimal(count)}, decimal_type(digits), sum->location);
}

}  // namespace hw::sql
