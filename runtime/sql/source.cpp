#include "runtime/sql/source.hpp"

#include <algorithm>
#include <set>

#include "runtime/sql/limits.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/sql/windowing.hpp"

namespace hw::sql {
namespace {

Relation find_relation(const Catalog& catalog, std::string_view name, Place place) {
  std::vector<std::string_view> known;
  for (auto query = catalog.with_queries.rbegin(); query != catalog.with_queries.rend(); ++query) {
    if (query->first == name) return query->second;
    known.push_back(query->first);
  }
  if (const auto found = catalog.relations.find(name); found != catalog.relations.end()) {
    return found->second;
  }
  for (const auto& [candidate, relation] : catalog.relations) known.push_back(candidate);
  refuse(place, "there is no table or view {}{}", name,
         suggest(name, known, "; declare it earlier, with CREATE TABLE or CREATE VIEW"));
}

Source source_of(Catalog& catalog, Relation relation, std::string_view name,
                 const PgQuery__Alias* alias, Place place) {
  if (alias != nullptr) {
    name = alias->aliasname;
    rename_columns(relation.columns, {alias->colnames, alias->n_colnames}, place);
  }
  catalog.draft.spend(relation.columns.size(), place);
  Source source{.place = place, .first_column = catalog.next_column};
  for (const Attribute& column : relation.columns) {
    source.columns.push_back(make_term({.form = Form::column,
                                        .type = column.type,
                                        .place = place,
                                        .text = column.name,
                                        .number = catalog.next_column++}));
    source.scope.push_back({std::string(name), column.name, source.columns.back()});
  }
  source.end_column = catalog.next_column;
  source.relation = std::move(relation);
  return source;
}

// The first argument of a window, which the grammar has read as an expression.
Source bind_window_input(Catalog& catalog, const Node& input) {
  const Place place = place_of(input);
  if (input.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && input.column_ref->n_fields == 1) {
    const std::string_view name = name_of(*input.column_ref->fields[0]);
    return source_of(catalog, find_relation(catalog, name, place), name, nullptr, place);
  }
  if (input.node_case != PG_QUERY__NODE__NODE_SUB_LINK ||
      input.sub_link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
    refuse(place, "write a table, a view or (SELECT ...) here");
  }
  const Node& query = *input.sub_link->subselect;
  return source_of(catalog, plan_stream(catalog, query, "subquery", Role::subquery, {}, place), "",
                   nullptr, place);
}

Source bind_window(Catalog& catalog, const PgQuery__RangeFunction& range) {
  const Place place = place_of(range.base);
  allow_only(range.base, {"functions", "alias"}, place);
  const Node& function = *items_of(*range.functions[0])[0];
  const PgQuery__FuncCall* call =
      function.node_case == PG_QUERY__NODE__NODE_FUNC_CALL ? function.func_call : nullptr;
  const std::string_view name =
      call == nullptr ? "" : unqualified({call->funcname, call->n_funcname}, place);
  if ((name != "tumble" && name != "hop" && name != "session") || call->n_args < 3) {
    refuse(place, "this is not a window that can be used in FROM; {}", kWindowAdvice);
  }
  allow_only(call->base, {"funcname", "args"}, place);
  const Nodes arguments(call->args, call->n_args);
  Source source = bind_window_input(catalog, *arguments[0]);
  const Binder binder{source.scope, catalog.functions};
  const TermPtr time = bind_window_time(binder, source, *arguments[1]);
  const auto windowing =
      std::make_shared<const Windowing>(bind_shape(binder, name, arguments.subspan(2), place));
  source.windowings.push_back(windowing);
  const std::string qualifier =
      range.alias != nullptr ? range.alias->aliasname : source.scope.front().qualifier;
  for (const Edge edge : {Edge::start, Edge::end, Edge::time}) {
    const TermPtr term = make_edge(edge, windowing, time);
    std::erase_if(source.scope, [&](const Name& older) { return older.column == term->text; });
    source.scope.push_back({"", term->text, term});
  }
  if (range.alias != nullptr) allow_only(range.alias->base, {"aliasname"}, place);
  for (Name& column : source.scope) column.qualifier = qualifier;
  return source;
}

// Each named column appears once, and first.
Scope merge_using(Catalog& catalog, Source& join, Nodes columns) {
  Scope merged;
  for (const Node* node : columns) {
    const std::string_view column = name_of(*node);
    Terms sides;
    for (Source* side : {join.left.get(), join.right.get()}) {
      sides.push_back(Binder{side->scope, catalog.functions}.bind_column("", column, join.place));
      for (Name& name : side->scope) name.needs_qualifier |= name.column == column;
    }
    unify(sides, "USING");
    join.on.push_back(compare("=", sides[0], sides[1], join.place));
    merged.push_back({"", std::string(column), sides[0]});
  }
  return merged;
}

Source join_of(Catalog& catalog, Source left, Source right, Nodes using_columns) {
  Source join{.place = right.place,
              .first_column = left.first_column,
              .end_column = right.end_column,
              .windowings = left.windowings};
  join.windowings.insert(join.windowings.end(), right.windowings.begin(), right.windowings.end());
  std::set<std::string_view> qualifiers;
  for (const Name& name : left.scope) qualifiers.insert(name.qualifier);
  for (const Name& name : right.scope) {
    if (name.qualifier.empty() || !qualifiers.contains(name.qualifier)) continue;
    refuse(right.place, "{} appears twice in FROM; give each an alias with AS", name.qualifier);
  }
  join.left = std::make_unique<Source>(std::move(left));
  join.right = std::make_unique<Source>(std::move(right));
  join.scope = merge_using(catalog, join, using_columns);
  for (Source* side : {join.left.get(), join.right.get()}) {
    for (Name& name : std::exchange(side->scope, {})) join.scope.push_back(std::move(name));
  }
  if (join.scope.size() > kMaxJoinedColumns) {
    refuse(join.place, "a FROM may offer up to {} columns; join narrower views", kMaxJoinedColumns);
  }
  return join;
}

Source bind_item(Catalog& catalog, const Node& item);

Source bind_join(Catalog& catalog, const PgQuery__JoinExpr& written) {
  const Place place = place_of(*written.rarg);
  allow_only(written.base, {"jointype", "larg", "rarg", "using_clause", "quals"}, place);
  if (written.jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT) {
    refuse(place, "RIGHT JOIN is not supported; swap the sides and write LEFT JOIN");
  }
  if (written.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL) {
    refuse(place, "FULL JOIN is not supported; write a LEFT JOIN each way, with UNION ALL");
  }
  Source left = bind_item(catalog, *written.larg);
  Source right = bind_item(catalog, *written.rarg);
  Source join = join_of(catalog, std::move(left), std::move(right),
                        {written.using_clause, written.n_using_clause});
  join.keeps_unmatched = written.jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT;
  join.on = join.on + bind_conjuncts(catalog, {join.scope, catalog.functions}, written.quals, "ON");
  return join;
}

Source bind_item(Catalog& catalog, const Node& item) {
  const Place place = place_of(item);
  switch (item.node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR: {
      const PgQuery__RangeVar& range = *item.range_var;
      allow_only(range.base, {"relname", "inh", "relpersistence", "alias"}, place);
      return source_of(catalog, find_relation(catalog, range.relname, place), range.relname,
                       range.alias, place);
    }
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT: {
      const PgQuery__RangeSubselect& range = *item.range_subselect;
      allow_only(range.base, {"subquery", "alias"}, place);
      const PgQuery__Alias& alias = *range.alias;  // the grammar demands one
      return source_of(catalog,
                       plan_stream(catalog, *range.subquery, alias.aliasname, Role::subquery,
                                   {alias.colnames, alias.n_colnames}, place),
                       alias.aliasname, nullptr, place);
    }
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION:
      return bind_window(catalog, *item.range_function);
    case PG_QUERY__NODE__NODE_JOIN_EXPR:
      return bind_join(catalog, *item.join_expr);
    default:
      refuse(place, "FROM takes tables, views, subqueries, windows and joins; write one of those");
  }
}

}  // namespace

Source bind_from(Catalog& catalog, Nodes items) {
  if (items.size() > kMaxDepth) {
    refuse(place_of(*items[kMaxDepth]), "a FROM may list up to {} streams", kMaxDepth);
  }
  Source source = bind_item(catalog, *items.front());
  for (const Node* item : items.subspan(1)) {
    Source next = bind_item(catalog, *item);
    source = join_of(catalog, std::move(source), std::move(next), {});
  }
  return source;
}

Terms bind_conjuncts(Catalog& catalog, const Binder& binder, const Node* condition,
                     std::string_view clause) {
  Terms conjuncts;
  if (condition == nullptr) return conjuncts;
  const TermPtr whole = coerce(binder.bind(*condition), Type::boolean, clause);
  catalog.draft.spend(whole->size, whole->place);
  for (const Form form : {Form::aggregate, Form::lag}) forbid(form, whole, clause);
  split_conjuncts(whole, conjuncts);
  return conjuncts;
}

}  // namespace hw::sql
