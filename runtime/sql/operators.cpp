#include <algorithm>

#include "runtime/sql/binder.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

BoundExprPtr bind_symbol(std::string_view symbol, BoundExprs operands, SqlLocation location) {
  if (operands.size() == 2) {
    for (const std::string_view comparison : {"=", "<>", "<", "<=", ">", ">="}) {
      if (symbol == comparison) return compare(symbol, operands[0], operands[1], location);
    }
  }
  const auto has = [&](Type type) {
    return operands[0]->type == type || operands[1]->type == type;
  };
  if (symbol == "||" && operands.size() == 2 && has(Type::text) && !has(Type::bytes)) {
    for (BoundExprPtr& operand : operands) operand = cast(operand, Type::text, location);
  }
  if (symbol.find('~') != std::string_view::npos && operands.size() == 2) {
    refuse(location, "regular expressions are not supported; use LIKE or ILIKE");
  }
  if (!is_builtin(symbol)) {
    refuse(location, "there is no operator {}{}", symbol, symbol == "==" ? "; write =" : "");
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

BoundExprPtr null_if(const BoundExprPtr& value, const BoundExprPtr& other, SqlLocation location) {
  const BoundExprPtr kept = default_to_text(value);
  BoundExprPtr choice = make_expr(
      ExprKind::case_when, kept->type,
      {compare("=", value, other, location), make_constant(kept->type, {}, location), kept},
      location);
  if (kept->type != Type::bigint || other->type != Type::real) return choice;
  // PostgreSQL gives the type in which the two were compared.
  return amended(choice, [](BoundExpr& expr) { expr.facts.is_fractional_in_postgres = true; });
}

// x IN (a, b, ...), given x and then the list. Constants share one lookup, and the other items
// become equalities.
BoundExprPtr member_of(BoundExprs exprs, SqlLocation location) {
  unify(exprs, "IN");
  BoundExprs constants{exprs.front()};
  BoundExprs tests;
  for (const BoundExprPtr& item : std::span(exprs).subspan(1)) {
    if (item->is_value()) {
      constants.push_back(item);
    } else {
      tests.push_back(compare("=", exprs.front(), item, location));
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

BoundExprPtr like(BoundExprs operands, bool ignores_case, SqlLocation location) {
  for (BoundExprPtr& operand : operands) operand = coerce(operand, Type::text, "LIKE");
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
  unify(operands, fmt::format("the comparison with {}", describe(*left)));
  if (!comparison.starts_with('>')) return call(comparison, operands, location);
  return call(comparison == ">" ? "<" : "<=", {operands[1], operands[0]}, location);
}

BoundExprPtr bind_operator(const Binder& binder, const PgQuery__AExpr& operation) {
  const SqlLocation location = operation.location;
  const std::string_view symbol = unqualified({operation.name, operation.n_name}, location);
  if (operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_SIMILAR) {
    refuse(location, "SIMILAR TO is not supported; use LIKE or ILIKE");
  }
  if (operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY ||
      operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL) {
    refuse(location, "ANY and ALL are not supported; write IN (a, b, ...), AND or OR");
  }
  BoundExprs exprs;
  if (operation.lexpr != nullptr) exprs.push_back(binder.bind(*operation.lexpr));
  const bool has_list = operation.rexpr->node_case == PG_QUERY__NODE__NODE_LIST;
  exprs = exprs +
          binder.bind_all(has_list ? items_of(*operation.rexpr) : ParseNodes(&operation.rexpr, 1));

  const auto unless = [](bool negated, const BoundExprPtr& test) {
    return negated ? negate(test) : test;
  };
  switch (operation.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
      return negate(not_distinct(exprs[0], exprs[1], location));
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT:
      return not_distinct(exprs[0], exprs[1], location);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF:
      return null_if(exprs[0], exprs[1], location);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN:
      return unless(symbol == "<>", member_of(exprs, location));
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE:
      return unless(symbol.starts_with('!'), like(exprs, symbol.ends_with('*'), location));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
      return unless(symbol.starts_with("NOT"), between(exprs[0], exprs[1], exprs[2], location));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM:
      return unless(symbol.starts_with("NOT"), between_either_way(exprs, location));
    default:
      return bind_symbol(symbol, exprs, location);
  }
}

}  // namespace hw::sql
