#include "runtime/sql/binder.hpp"

#include <algorithm>

#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

BoundExprPtr bind_reference(const Binder& binder, const PgQuery__ColumnRef& reference) {
  const ParseNodes names(reference.fields, reference.n_fields);
  if (names.size() > 2 || names.back()->node_case != PG_QUERY__NODE__NODE_STRING) {
    refuse(reference.location, "write a column here, as name or stream.name");
  }
  return binder.bind_column(names.size() == 2 ? name_of(*names.front()) : "",
                            name_of(*names.back()), reference.location);
}

BoundExprPtr bind_logic(const Binder& binder, const PgQuery__BoolExpr& logic) {
  BoundExprs children = binder.bind_all({logic.args, logic.n_args});
  if (logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR) return negate(children[0]);
  const bool is_and = logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
  for (BoundExprPtr& part : children) part = coerce(part, Type::boolean, is_and ? "AND" : "OR");
  return make_expr(is_and ? ExprKind::all_of : ExprKind::any_of, Type::boolean, children,
                   logic.location);
}

BoundExprPtr bind_case(const Binder& binder, const PgQuery__CaseExpr& case_when) {
  const BoundExprPtr subject =
      case_when.arg == nullptr ? nullptr : default_to_text(binder.bind(*case_when.arg));
  BoundExprs conditions;
  BoundExprs values;
  for (const ParseNode* node : ParseNodes(case_when.args, case_when.n_args)) {
    const BoundExprPtr test = binder.bind(*node->case_when->expr);
    conditions.push_back(subject ? compare("=", subject, test, test->location)
                                 : coerce(test, Type::boolean, "WHEN"));
    values.push_back(binder.bind(*node->case_when->result));
  }
  values.push_back(case_when.defresult == nullptr
                       ? make_constant(Type::null, {}, case_when.location)
                       : binder.bind(*case_when.defresult));
  const Type type = unify(values, "CASE");
  BoundExprs children;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    children.insert(children.end(), {conditions[i], values[i]});
  }
  children.push_back(values.back());
  return make_expr(ExprKind::case_when, type, children, case_when.location);
}

// For coalesce, greatest and least, whose arguments and result have one type.
BoundExprPtr bind_with_common_type(const Binder& binder, ExprKind kind, std::string_view name,
                                   ParseNodes nodes, SqlLocation location) {
  BoundExprs children = binder.bind_all(nodes);
  const Type type = unify(children, name);
  return make_expr(kind, type, children, location);
}

BoundExprPtr bind_truth_test(const Binder& binder, const PgQuery__BooleanTest& test) {
  // The parser's enum lists IS TRUE, IS FALSE and IS UNKNOWN, each followed by its negation.
  const int index = test.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE;
  const BoundExprPtr value = coerce(binder.bind(*test.arg), Type::boolean, "IS");
  const BoundExprPtr holds =
      index / 2 == 2
          ? is_null(value)
          : make_expr(ExprKind::coalesce, Type::boolean,
                      {index / 2 == 0 ? value : negate(value), make_boolean(false, test.location)},
                      test.location);
  return index % 2 == 0 ? holds : negate(holds);
}

// What to tell the author of an expression that is not supported.
std::string_view advice_for(const ParseNode& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_SUB_LINK:
      return "a subquery can stand only in FROM; JOIN it, or LEFT JOIN it and test for NULL";
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return "results cannot depend on the clock or the session; use an event time, or put a "
             "column's name in double quotes";
    case PG_QUERY__NODE__NODE_PARAM_REF:
      return "parameters are not supported; write the value itself";
    case PG_QUERY__NODE__NODE_GROUPING_SET:
    case PG_QUERY__NODE__NODE_GROUPING_FUNC:
      return "ROLLUP, CUBE and GROUPING SETS are not supported; write a SELECT for each grouping, "
             "with UNION ALL between them";
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
      return "COLLATE is not supported; text is ordered by its bytes";
    case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR:
      return "this function takes no named arguments; give them in order";
    default:
      return "arrays, rows and other compound values are not supported; use separate columns";
  }
}

}  // namespace

BoundExprPtr Binder::bind(const ParseNode& node) const {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
      return bind_constant(*node.a_const, catalog.settings);
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return bind_reference(*this, *node.column_ref);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return bind_cast(bind(*node.type_cast->arg), *node.type_cast->type_name, catalog.settings,
                       location_of(node));
    case PG_QUERY__NODE__NODE_A_EXPR:
      return bind_operator(*this, *node.a_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return bind_call(*this, *node.func_call);
    case PG_QUERY__NODE__NODE_BOOL_EXPR:
      return bind_logic(*this, *node.bool_expr);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return bind_case(*this, *node.case_expr);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return bind_with_common_type(*this, ExprKind::coalesce, "coalesce",
                                   {node.coalesce_expr->args, node.coalesce_expr->n_args},
                                   location_of(node));
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
      const bool is_least = node.min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
      return bind_with_common_type(
          *this, is_least ? ExprKind::least : ExprKind::greatest, is_least ? "least" : "greatest",
          {node.min_max_expr->args, node.min_max_expr->n_args}, location_of(node));
    }
    case PG_QUERY__NODE__NODE_NULL_TEST: {
      const BoundExprPtr test = is_null(bind(*node.null_test->arg));
      return node.null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NULL ? test
                                                                               : negate(test);
    }
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
      return bind_truth_test(*this, *node.boolean_test);
    default:
      refuse(location_of(node), "{}", advice_for(node));
  }
}

BoundExprs Binder::bind_all(ParseNodes nodes) const {
  BoundExprs exprs;
  for (const ParseNode* node : nodes) exprs.push_back(bind(*node));
  return exprs;
}

BoundExprPtr Binder::find_column(std::string_view qualifier, std::string_view column,
                                 SqlLocation location) const {
  const ScopeColumn* found = nullptr;
  for (const ScopeColumn& name : scope) {
    if (name.column != column) continue;
    if (qualifier.empty() ? name.needs_qualifier : name.qualifier != qualifier) continue;
    if (found != nullptr) {
      refuse(location, "more than one stream has a column {0}; write {1}.{0}, for example", column,
             name.qualifier.empty() ? found->qualifier : name.qualifier);
    }
    found = &name;
  }
  if (found == nullptr) return nullptr;
  return amended(found->expr, [&](BoundExpr& expr) { expr.location = location; });
}

BoundExprPtr Binder::bind_column(std::string_view qualifier, std::string_view column,
                                 SqlLocation location) const {
  if (BoundExprPtr expr = find_column(qualifier, column, location)) return expr;
  check_qualifier(qualifier, location);
  std::vector<std::string_view> known;
  std::string listed;
  for (const ScopeColumn& name : scope) {
    if (!qualifier.empty() && name.qualifier != qualifier) continue;
    known.push_back(name.column);
    if (known.size() <= 12) listed += (listed.empty() ? "; there are " : ", ") + name.column;
    if (known.size() == 13) listed += " and more";
  }
  if (column == "window_start" || column == "window_end" || column == "window_time") {
    refuse(location, "there is no column {}; it comes from TUMBLE, HOP or SESSION in FROM", column);
  }
  refuse(location, "there is no column {}{}", column, suggest(column, known, listed));
}

void Binder::check_qualifier(std::string_view qualifier, SqlLocation location) const {
  std::vector<std::string_view> known;
  for (const ScopeColumn& name : scope) known.push_back(name.qualifier);
  if (qualifier.empty() || std::find(known.begin(), known.end(), qualifier) != known.end()) return;
  refuse(location, "nothing in FROM is called {} here{}", qualifier,
         suggest(qualifier, known, "; use the stream's alias, if it has one"));
}

void forbid_kind(ExprKind kind, const BoundExprPtr& expr, std::string_view clause) {
  if (!expr->has(kind)) return;
  const BoundExprPtr found = find_distinct({expr}, kind).front();
  refuse(found->location, "{} cannot be used in {}; {}compute it in a subquery, and use its column",
         describe(*found), clause,
         kind == ExprKind::aggregate && clause == "WHERE" ? "use HAVING, or " : "");
}

}  // namespace hw::sql
