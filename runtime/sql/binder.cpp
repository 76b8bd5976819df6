#include "runtime/sql/binder.hpp"

#include <algorithm>

#include "runtime/sql/json.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/advice.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Expr::Kind;

BoundExprPtr bind_logic(const Binder& binder, const tree::Expr& logic) {
  BoundExprs children = binder.bind_all(logic.operands);
  const bool is_and = logic.kind == Kind::all_of;
  for (BoundExprPtr& part : children) part = coerce(part, Type::boolean, is_and ? "AND" : "OR");
  return make_expr(is_and ? ExprKind::all_of : ExprKind::any_of, Type::boolean, children,
                   logic.location);
}

BoundExprPtr bind_case(const Binder& binder, const tree::Expr& written) {
  const tree::Exprs& parts = written.operands;
  const BoundExprPtr subject =
      parts.front() == nullptr ? nullptr : default_to_text(binder.bind(*parts.front()));
  BoundExprs branches;
  for (std::size_t when = 1; when + 1 < parts.size(); when += 2) {
    const BoundExprPtr test = binder.bind(*parts[when]);
    branches.push_back(subject ? compare("=", subject, test, test->location)
                               : coerce(test, Type::boolean, "WHEN"));
    branches.push_back(binder.bind(*parts[when + 1]));
  }
  branches.push_back(parts.back() == nullptr ? make_null(written.location)
                                             : binder.bind(*parts.back()));
  return make_case(std::move(branches), "CASE", written.location);
}

// A ROW column is NULL if all its fields are.
BoundExprPtr bind_null_test(const Binder& binder, const tree::Expr& operand) {
  const bool may_be_row = operand.kind == Kind::column && !binder.intercept;
  BoundExprs tests;
  for (const ScopeColumn& field : may_be_row ? binder.fields_of(operand.names) : Scope()) {
    tests.push_back(is_null(field.expr));
  }
  if (tests.empty()) return is_null(binder.bind(operand));
  return make_expr(ExprKind::all_of, Type::boolean, tests, operand.location);
}

BoundExprPtr bind_test(const Binder& binder, const tree::Expr& test) {
  if (test.text == "null") return bind_null_test(binder, *test.operands[0]);
  const BoundExprPtr operand = binder.bind(*test.operands[0]);
  if (is_among(test.text, "value object array scalar")) return is_json(operand, test.text);
  const BoundExprPtr value = coerce(operand, Type::boolean, "IS");
  if (test.text == "unknown") return is_null(value);
  return make_coalesce(
      {test.text == "true" ? value : negate(value), make_boolean(false, test.location)},
      test.location);
}

BoundExprPtr bind_field(const Binder& binder, const tree::Expr& access) {
  tree::Names names;
  const tree::Expr* whole = &access;
  for (; whole->kind == Kind::field; whole = whole->operands[0]) {
    names.insert(names.begin(), {whole->text, whole->location});
  }
  if (whole->kind != Kind::column) {
    return field_of(binder.catalog, binder.bind(*access.operands[0]),
                    {access.text, access.location});
  }
  tree::Expr column = *whole;
  column.names.insert(column.names.end(), names.begin(), names.end());
  return binder.bind(column);
}

BoundExprPtr bind_node(const Binder& binder, const tree::Expr& node) {
  switch (node.kind) {
    case Kind::null:
    case Kind::boolean:
    case Kind::number:
    case Kind::string:
    case Kind::bytes:
      return bind_constant(node, binder.catalog.settings);
    case Kind::column:
      return binder.bind_names(node.names);
    case Kind::cast:
      return bind_cast(binder.catalog, binder.bind(*node.operands[0]), node);
    case Kind::symbol:
    case Kind::not_distinct:
    case Kind::in_list:
    case Kind::between:
    case Kind::like:
      return bind_operator(binder, node);
    case Kind::call:
      return bind_call(binder, node);
    case Kind::all_of:
    case Kind::any_of:
      return bind_logic(binder, node);
    case Kind::negation:
      return negate(binder.bind(*node.operands[0]));
    case Kind::is:
      return bind_test(binder, node);
    case Kind::case_of:
      return bind_case(binder, node);
    case Kind::subscript:
      return subscript(binder.bind(*node.operands[0]), binder.bind(*node.operands[1]),
                       binder.catalog.settings, node.location);
    case Kind::field:
      return bind_field(binder, node);
    case Kind::star:
      refuse(node.location, "write a column here, as name or stream.name");
    case Kind::named:
      refuse(node.location, "this function takes no named arguments; give them in order");
    case Kind::table_argument:
      refuse(node.location, "TABLE is only for a window in FROM");
    case Kind::subquery:
      refuse(node.location, "a subquery cannot give a value; JOIN it in FROM, with a time bound");
    case Kind::exists:
    case Kind::in_query:
      refuse(node.location,
             "a subquery can be tested only by a condition of WHERE that the rest is joined to by "
             "AND: EXISTS, NOT EXISTS or IN. For anything else, JOIN it in FROM");
  }
  __builtin_unreachable();
}

}  // namespace

BoundExprPtr Binder::bind_or_processing_time(const tree::Expr& node) const {
  const BoundExprPtr taken = intercept ? intercept(node) : nullptr;
  return taken ? taken : bind_node(*this, node);
}

BoundExprPtr Binder::bind(const tree::Expr& node) const {
  BoundExprPtr bound = bind_or_processing_time(node);
  if (bound->type != kProcessingTime) return bound;
  refuse(node.location,
         "processing time is not supported here, as results depend on the rows alone; use the "
         "column of WATERMARK FOR, {}",
         kRunsInFlink);
}

BoundExprs Binder::bind_all(std::span<const tree::Expr* const> nodes) const {
  BoundExprs exprs;
  for (const tree::Expr* node : nodes) exprs.push_back(bind(*node));
  return exprs;
}

void forbid_kind(ExprKind kind, const BoundExprPtr& expr, std::string_view clause) {
  if (!expr->has(kind)) return;
  const BoundExprPtr found = find_distinct({expr}, kind).front();
  const std::string_view other =
      kind == ExprKind::aggregate ? "use HAVING, or " : "use QUALIFY, or ";
  refuse(found->location, "{} cannot be used in {}; {}compute it in a subquery, and use its column",
         describe(*found), clause, clause == "WHERE" || clause == "HAVING" ? other : "");
}

void require_row_value(const BoundExprPtr& expr, std::string_view clause) {
  for (const ExprKind kind : {ExprKind::aggregate, ExprKind::window_function}) {
    forbid_kind(kind, expr, clause);
  }
}

}  // namespace hw::sql
