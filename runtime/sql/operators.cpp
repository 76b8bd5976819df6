#include <algorithm>

#include "runtime/sql/decimals.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

// Null unless the symbol is one of those for regular expressions or paths.
BoundExprPtr bind_search(std::string_view symbol, const BoundExprs& operands,
                         SqlLocation location) {
  if (is_among(symbol, "~ ~* !~ !~*")) {
    const BoundExprPtr flags = make_text(symbol.ends_with('*') ? "i" : "", location);
    const BoundExprPtr test = call_regex("regexp_like", operands + BoundExprs{flags}, location);
    return symbol.starts_with('!') ? negate(test) : test;
  }
  if (is_among(symbol, "#> #>>"))
    return follow_path(operands[0], read_path_literal(*operands[1]), symbol == "#>>");
  return nullptr;
}

BoundExprPtr bind_symbol(std::string_view symbol, BoundExprs operands,
                         const QuerySettings& settings, SqlLocation location) {
  if (BoundExprPtr made = bind_month_arithmetic(symbol, operands, settings, location)) return made;
  if (operands.size() == 2) {
    if (is_among(symbol, "= <> < <= > >="))
      return compare(symbol, operands[0], operands[1], location);
    if (BoundExprPtr made = bind_search(symbol, operands, location)) return made;
    const auto has = [&](Type type) {
      return operands[0]->type == type || operands[1]->type == type;
    };
    if (symbol == "||" && has(Type::text) && !has(Type::bytes)) {
      for (BoundExprPtr& operand : operands) operand = cast(operand, Type::text, location);
    }
  }
  if (!is_builtin(symbol)) {
    refuse(location, "there is no operator {}{}", symbol,
           symbol == "=="                     ? "; write ="
           : symbol.find("~~") != symbol.npos ? "; write LIKE or ILIKE"
           : is_among(symbol, "@> <@ @? @@")  ? "; compare json ->> 'key' with a value"
                                              : "");
  }
  return call(symbol, std::move(operands), location);
}

BoundExprPtr not_distinct(const BoundExprPtr& left, const BoundExprPtr& right,
                          SqlLocation location) {
  const BoundExprPtr both_null =
      make_expr(ExprKind::all_of, Type::boolean, {is_null(left), is_null(right)}, location);
  return make_expr(ExprKind::coalesce, Type::boolean,
                   {compare("=", left, right, location), both_null}, location);
}

// x IN (a, b, ...), given x and then the list. Constants share one lookup, and the other items
// become equalities.
BoundExprPtr member_of(BoundExprs exprs, SqlLocation location) {
  const BoundExprs written = exprs;
  const Type type = unify(exprs, "IN");
  // No DECIMAL may have the digits for them all, whereas any two can be compared.
  const BoundExprs& compared = is_decimal(type) ? written : exprs;
  const BoundExprPtr exact = is_decimal(type) ? as_decimal(written.front()) : nullptr;
  const bool fits = !exact || digits_of(exact->type).whole() <= digits_of(type).whole();
  BoundExprs constants{exprs.front()};
  BoundExprs tests;
  for (std::size_t i = 1; i < exprs.size(); ++i) {
    if (fits && exprs[i]->is_value()) {
      constants.push_back(exprs[i]);
    } else {
      tests.push_back(compare("=", compared.front(), compared[i], location));
    }
  }
  if (constants.size() > 1) {
    tests.insert(tests.begin(), make_expr(ExprKind::in_list, Type::boolean, constants, location));
  }
  return tests.size() == 1 ? tests[0] : make_expr(ExprKind::any_of, Type::boolean, tests, location);
}

BoundExprPtr between(const BoundExprPtr& value, const BoundExprPtr& low, const BoundExprPtr& high,
                     SqlLocation location) {
  return make_expr(ExprKind::all_of, Type::boolean,
                   {compare(">=", value, low, location), compare("<=", value, high, location)},
                   location);
}

BoundExprPtr between_either_way(const BoundExprs& exprs, SqlLocation location) {
  return make_expr(ExprKind::any_of, Type::boolean,
                   {between(exprs[0], exprs[1], exprs[2], location),
                    between(exprs[0], exprs[2], exprs[1], location)},
                   location);
}

BoundExprPtr like(BoundExprs operands, bool ignores_case, bool is_flink, SqlLocation location) {
  for (BoundExprPtr& operand : operands) operand = coerce(operand, Type::text, "LIKE");
  // In Flink, a backslash is a character like any other.
  if (is_flink && (!operands[1]->is_value() || operands[1]->text.find('\\') != std::string::npos)) {
    operands.resize(3, make_text("", location));
  }
  if (operands.size() == 3) {
    operands = {operands[0], call("like_escape", {operands[1], operands[2]}, location)};
  }
  // LIKE fails only on a pattern that ends in a backslash. Marking the others as safe lets the
  // planner push them below joins.
  const bool is_safe = operands[1]->is_value() && !operands[1]->text.ends_with('\\');
  if (ignores_case) {
    for (BoundExprPtr& operand : operands) operand = call("lower", {operand}, location);
  }
  BoundExprPtr test = call("like", operands, location);
  if (!is_safe) return test;
  return amended(test, [&](BoundExpr& safe) { safe.can_fail = operands[0]->can_fail; });
}

}  // namespace

BoundExprPtr compare(std::string_view comparison, const BoundExprPtr& left,
                     const BoundExprPtr& right, SqlLocation location) {
  BoundExprs operands{left, right};
  if (!common_decimal(operands) &&
      is_stored_as_json(unify(operands, fmt::format("the comparison with {}", describe(*left))))) {
    refuse(location,
           "{} cannot be compared; take a value out of it, as with ->>, or cast it to TEXT",
           sql_name(operands[0]->type));
  }
  if (!comparison.starts_with('>')) return call(comparison, operands, location);
  return call(comparison == ">" ? "<" : "<=", {operands[1], operands[0]}, location);
}

BoundExprPtr bind_operator(const Binder& binder, const tree::Expr& operation) {
  using Kind = tree::Expr::Kind;
  const SqlLocation location = operation.location;
  const BoundExprs exprs = binder.bind_all(operation.operands);
  switch (operation.kind) {
    case Kind::not_distinct:
      return not_distinct(exprs[0], exprs[1], location);
    case Kind::in_list:
      return member_of(exprs, location);
    case Kind::like:
      return like(exprs, operation.text == "ilike", binder.is_flink(), location);
    case Kind::between:
      return operation.text == "symmetric" ? between_either_way(exprs, location)
                                           : between(exprs[0], exprs[1], exprs[2], location);
    default:
      return bind_symbol(operation.text, exprs, binder.catalog.settings, location);
  }
}

}  // namespace hw::sql
