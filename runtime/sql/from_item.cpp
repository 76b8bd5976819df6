#include "runtime/sql/from_item.hpp"

#include <algorithm>
#include <set>

#include "runtime/sql/limits.hpp"
#include "runtime/sql/lint.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/sql/window_spec.hpp"

namespace hw::sql {
namespace {

Relation find_relation(const Catalog& catalog, std::string_view name, SqlLocation location) {
  std::vector<std::string_view> known;
  for (auto query = catalog.with_queries.rbegin(); query != catalog.with_queries.rend(); ++query) {
    if (query->first == name) return query->second;
    known.push_back(query->first);
  }
  if (const auto found = catalog.relations.find(name); found != catalog.relations.end()) {
    return found->second;
  }
  for (const auto& [candidate, relation] : catalog.relations) known.push_back(candidate);
  refuse(location, "there is no table or view {}{}", name,
         suggest(name, known, "; declare it earlier, with CREATE TABLE or CREATE VIEW"));
}

FromItem from_item_of(Catalog& catalog, Relation relation, std::string_view name,
                      const PgQuery__Alias* alias, SqlLocation location) {
  if (alias != nullptr) {
    name = alias->aliasname;
    rename_columns(relation.columns, {alias->colnames, alias->n_colnames}, location);
  }
  catalog.builder.count_expr_nodes(relation.columns.size(), location);
  FromItem from{.location = location, .first_column = catalog.next_column};
  for (const RelationColumn& column : relation.columns) {
    from.columns.push_back(make_expr({.kind = ExprKind::column,
                                      .type = column.type,
                                      .location = location,
                                      .text = column.name,
                                      .number = catalog.next_column++,
                                      .facts = column.facts}));
    from.scope.push_back({std::string(name), column.name, from.columns.back()});
  }
  from.end_column = catalog.next_column;
  from.relation = std::move(relation);
  return from;
}

// Binds the first argument of TUMBLE, HOP or SESSION: a stream, which the grammar parses as an
// expression.
FromItem bind_window_input(Catalog& catalog, const ParseNode& input) {
  const SqlLocation location = location_of(input);
  if (input.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && input.column_ref->n_fields == 1) {
    const std::string_view name = name_of(*input.column_ref->fields[0]);
    return from_item_of(catalog, find_relation(catalog, name, location), name, nullptr, location);
  }
  if (input.node_case != PG_QUERY__NODE__NODE_SUB_LINK ||
      input.sub_link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
    refuse(location, "write a table, a view or (SELECT ...) here");
  }
  const ParseNode& query = *input.sub_link->subselect;
  return from_item_of(catalog,
                      plan_stream(catalog, query, "subquery", StreamRole::subquery, {}, location),
                      "", nullptr, location);
}

FromItem bind_window(Catalog& catalog, const PgQuery__RangeFunction& range) {
  const SqlLocation location = location_of(range.base);
  allow_only(range.base, {"functions", "alias"}, location);
  const ParseNode& function = *items_of(*range.functions[0])[0];
  const PgQuery__FuncCall* call =
      function.node_case == PG_QUERY__NODE__NODE_FUNC_CALL ? function.func_call : nullptr;
  const std::string_view name =
      call == nullptr ? "" : unqualified({call->funcname, call->n_funcname}, location);
  if ((name != "tumble" && name != "hop" && name != "session") || call->n_args < 3) {
    refuse(location, "this is not a window that can be used in FROM; {}", kWindowAdvice);
  }
  allow_only(call->base, {"funcname", "args"}, location);
  const ParseNodes arguments(call->args, call->n_args);
  FromItem from = bind_window_input(catalog, *arguments[0]);
  const Binder binder{from.scope, catalog};
  const BoundExprPtr time = bind_window_time(binder, from, *arguments[1]);
  const auto window_spec =
      std::make_shared<const WindowSpec>(bind_shape(binder, name, arguments.subspan(2), location));
  from.window_specs.push_back(window_spec);
  const std::string qualifier =
      range.alias != nullptr ? range.alias->aliasname : from.scope.front().qualifier;
  for (const WindowColumn window_column :
       {WindowColumn::start, WindowColumn::end, WindowColumn::time}) {
    const BoundExprPtr expr = make_window_column(window_column, window_spec, time);
    std::erase_if(from.scope, [&](const ScopeColumn& older) { return older.column == expr->text; });
    from.scope.push_back({"", expr->text, expr});
  }
  if (range.alias != nullptr) allow_only(range.alias->base, {"aliasname"}, location);
  for (ScopeColumn& column : from.scope) column.qualifier = qualifier;
  return from;
}

// Adds the equalities of USING to the join, and returns the merged columns, which come first in its
// scope.
Scope merge_using(Catalog& catalog, FromItem& join, ParseNodes columns) {
  Scope merged;
  for (const ParseNode* node : columns) {
    const std::string_view column = name_of(*node);
    BoundExprs sides;
    for (FromItem* side : {join.left.get(), join.right.get()}) {
      sides.push_back(Binder{side->scope, catalog}.bind_column("", column, join.location));
      for (ScopeColumn& name : side->scope) name.needs_qualifier |= name.column == column;
    }
    unify(sides, "USING");
    join.on.push_back(compare("=", sides[0], sides[1], join.location));
    merged.push_back({"", std::string(column), sides[0]});
  }
  return merged;
}

FromItem join_of(Catalog& catalog, FromItem left, FromItem right, ParseNodes using_columns) {
  FromItem join{.location = right.location,
                .first_column = left.first_column,
                .end_column = right.end_column,
                .window_specs = left.window_specs};
  join.window_specs.insert(join.window_specs.end(), right.window_specs.begin(),
                           right.window_specs.end());
  std::set<std::string_view> qualifiers;
  for (const ScopeColumn& name : left.scope) qualifiers.insert(name.qualifier);
  for (const ScopeColumn& name : right.scope) {
    if (name.qualifier.empty() || !qualifiers.contains(name.qualifier)) continue;
    refuse(right.location, "{} appears twice in FROM; give each an alias with AS", name.qualifier);
  }
  join.left = std::make_unique<FromItem>(std::move(left));
  join.right = std::make_unique<FromItem>(std::move(right));
  join.scope = merge_using(catalog, join, using_columns);
  for (FromItem* side : {join.left.get(), join.right.get()}) {
    for (ScopeColumn& name : std::exchange(side->scope, {})) join.scope.push_back(std::move(name));
  }
  if (join.scope.size() > kMaxJoinedColumns) {
    refuse(join.location, "a FROM may offer up to {} columns; join narrower views",
           kMaxJoinedColumns);
  }
  return join;
}

FromItem bind_item(Catalog& catalog, const ParseNode& item);

FromItem bind_join(Catalog& catalog, const PgQuery__JoinExpr& written) {
  const SqlLocation location = location_of(*written.rarg);
  allow_only(written.base, {"jointype", "larg", "rarg", "using_clause", "quals"}, location);
  if (written.jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT) {
    refuse(location, "RIGHT JOIN is not supported; swap the sides and write LEFT JOIN");
  }
  if (written.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL) {
    refuse(location, "FULL JOIN is not supported; write a LEFT JOIN each way, with UNION ALL");
  }
  FromItem left = bind_item(catalog, *written.larg);
  FromItem right = bind_item(catalog, *written.rarg);
  FromItem join = join_of(catalog, std::move(left), std::move(right),
                          {written.using_clause, written.n_using_clause});
  join.keeps_unmatched = written.jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT;
  join.on = join.on + bind_conjuncts(catalog, {join.scope, catalog}, written.quals, "ON");
  for (const BoundExprPtr& condition : join.on) lint_empty_groups(catalog, *condition, join, {});
  for (ScopeColumn& name : join.scope) {
    if (!join.keeps_unmatched || !join.right->supplies(*name.expr)) continue;
    name.expr = amended(name.expr, [](BoundExpr& expr) { expr.facts.range.may_be_null = true; });
  }
  return join;
}

FromItem bind_item(Catalog& catalog, const ParseNode& item) {
  const SqlLocation location = location_of(item);
  switch (item.node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR: {
      const PgQuery__RangeVar& range = *item.range_var;
      allow_only(range.base, {"relname", "inh", "relpersistence", "alias"}, location);
      return from_item_of(catalog, find_relation(catalog, range.relname, location), range.relname,
                          range.alias, location);
    }
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT: {
      const PgQuery__RangeSubselect& range = *item.range_subselect;
      allow_only(range.base, {"subquery", "alias"}, location);
      const PgQuery__Alias& alias = *range.alias;  // the grammar demands one
      return from_item_of(
          catalog,
          plan_stream(catalog, *range.subquery, alias.aliasname, StreamRole::subquery,
                      {alias.colnames, alias.n_colnames}, location),
          alias.aliasname, nullptr, location);
    }
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION:
      return bind_window(catalog, *item.range_function);
    case PG_QUERY__NODE__NODE_JOIN_EXPR:
      return bind_join(catalog, *item.join_expr);
    default:
      refuse(location,
             "FROM takes tables, views, subqueries, windows and joins; write one of those");
  }
}

}  // namespace

FromItem bind_from(Catalog& catalog, ParseNodes items) {
  if (items.size() > kMaxDepth) {
    refuse(location_of(*items[kMaxDepth]), "a FROM may list up to {} streams", kMaxDepth);
  }
  FromItem from = bind_item(catalog, *items.front());
  for (const ParseNode* item : items.subspan(1)) {
    FromItem next = bind_item(catalog, *item);
    from = join_of(catalog, std::move(from), std::move(next), {});
  }
  return from;
}

BoundExprs bind_conjuncts(Catalog& catalog, const Binder& binder, const ParseNode* condition,
                          std::string_view clause) {
  BoundExprs conjuncts;
  if (condition == nullptr) return conjuncts;
  const BoundExprPtr whole = coerce(binder.bind(*condition), Type::boolean, clause);
  catalog.builder.count_expr_nodes(whole->size, whole->location);
  for (const ExprKind kind : {ExprKind::aggregate, ExprKind::lag}) forbid_kind(kind, whole, clause);
  lint_expression(catalog, *whole);
  split_conjuncts(whole, conjuncts);
  return conjuncts;
}

}  // namespace hw::sql
