#include "runtime/sql/from_item.hpp"

#include <algorithm>
#include <set>

#include "runtime/sql/lint.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/sql/window_spec.hpp"
#include "runtime/syntax/advice.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Join = tree::TableRef::Join;

Relation find_relation(const Catalog& catalog, const tree::Name& name) {
  std::vector<std::string_view> known;
  for (auto query = catalog.with_queries.rbegin(); query != catalog.with_queries.rend(); ++query) {
    if (query->first == name.text) return query->second;
    known.push_back(query->first);
  }
  if (const auto found = catalog.relations.find(name.text); found != catalog.relations.end())
    return found->second;
  if (catalog.sinks.contains(name.text)) {
    refuse(name.location,
           "{} is inserted into, so it is an output and cannot be read; give its query a CREATE "
           "VIEW, and read that",
           name.text);
  }
  for (const auto& [candidate, relation] : catalog.relations) known.push_back(candidate);
  refuse(name.location, "there is no table or view {}{}", name.text,
         suggest(name.text, known, "; declare it earlier, with CREATE TABLE or CREATE VIEW"));
}

FromItem from_item_of(Catalog& catalog, Relation relation, const std::string& name,
                      SqlLocation location) {
  catalog.builder.count_expr_nodes(relation.columns.size(), location);
  FromItem from{.location = location, .first_column = catalog.next_column};
  for (const RelationColumn& column : relation.columns) {
    from.columns.push_back(catalog.add_column(column.name, column.type, location, column.facts));
    from.scope.push_back(
        {name, column.name, from.columns.back(), false, column.name == kNoTimeColumn});
  }
  for (const std::string& column : relation.processing_times) {
    from.scope.push_back({name, column, make_constant(kProcessingTime, {}, location)});
  }
  from.end_column = catalog.next_column;
  from.relation = std::move(relation);
  return from;
}

FromItem bind_named(Catalog& catalog, const tree::TableRef& item) {
  Relation relation = find_relation(catalog, item.name);
  // Others may read it too, and need all its rows.
  for (RelationColumn& column : relation.columns) column.rank.reset();
  rename_columns(relation.columns, item.alias.columns, item.location);
  const std::string& alias = item.alias.name.text;
  return from_item_of(catalog, std::move(relation), alias.empty() ? item.name.text : alias,
                      item.location);
}

// Adds the equalities of USING to the join, and returns the merged columns, which come first in its
// scope.
Scope merge_using(Catalog& catalog, FromItem& join, const tree::Names& columns, Join side) {
  Scope merged;
  for (const tree::Name& column : columns) {
    BoundExprs sides;
    for (FromItem* item : {join.left.get(), join.right.get()}) {
      sides.push_back(Binder{item->scope, catalog}.bind_column("", column.text, join.location));
      for (ScopeColumn& name : item->scope) name.needs_qualifier |= name.column == column.text;
    }
    // In an ASOF JOIN, the last column is the time.
    const bool is_time =
        join.kind == FromItem::Kind::asof_join && !join.as_of && &column == &columns.back();
    unify(sides, "USING");
    join.on.push_back(compare(is_time ? ">=" : "=", sides[0], sides[1], join.location));
    merged.push_back({"", column.text,
                      side == Join::full ? make_coalesce(sides, join.location)
                                         : sides[side == Join::right ? 1 : 0]});
  }
  return merged;
}

void merge_scopes(FromItem& join) {
  std::set<std::string_view> qualifiers;
  for (const ScopeColumn& name : join.left->scope) qualifiers.insert(name.qualifier);
  for (const ScopeColumn& name : join.right->scope) {
    if (name.qualifier.empty() || !qualifiers.contains(name.qualifier)) continue;
    refuse(join.location, "{} appears twice in FROM; give each an alias with AS", name.qualifier);
  }
  for (FromItem* side : {join.left.get(), join.right.get()}) {
    for (ScopeColumn& name : std::exchange(side->scope, {})) join.scope.push_back(std::move(name));
  }
  if (join.scope.size() > kMaxJoinedColumns) {
    refuse(join.location, "a FROM may offer up to {} columns; join narrower views",
           kMaxJoinedColumns);
  }
}

// A lookup table has one version, so joining it is an ordinary join.
void bind_as_of(Catalog& catalog, FromItem& join, const tree::Expr& written) {
  const BoundExprPtr time = Binder{join.left->scope, catalog}.bind_or_processing_time(written);
  if (join.right->relation.is_lookup) return;
  join.kind = FromItem::Kind::asof_join;
  join.as_of =
      time->type == kProcessingTime ? Binder{join.left->scope, catalog}.bind(written) : time;
}

// `written` is null if a comma joins the two.
FromItem bind_join(Catalog& catalog, FromItem left, const tree::TableRef& item,
                   const tree::TableRef* written) {
  if (is_unnest(item)) return bind_unnest(catalog, std::move(left), item, written);
  const tree::TableRef& how = written != nullptr ? *written : tree::TableRef();
  FromItem right = item.as_of != nullptr ? bind_named(catalog, item) : bind_item(catalog, item);
  using enum FromItem::Kind;
  FromItem made = pair_up(catalog,
                          how.is_asof              ? asof_join
                          : how.join == Join::full ? full_join
                                                   : join,
                          std::move(left), std::move(right));
  if ((how.is_asof || item.as_of != nullptr) && how.join != Join::inner && how.join != Join::left) {
    refuse(made.location, "a join at a time keeps only its left rows; write JOIN or LEFT JOIN");
  }
  if (item.as_of != nullptr) bind_as_of(catalog, made, *item.as_of);
  made.scope = merge_using(catalog, made, how.using_columns, how.join);
  merge_scopes(made);
  made.keeps_unmatched = how.join != Join::inner;
  if (how.join == Join::right) std::swap(made.left, made.right);
  made.on = made.on + bind_conjuncts({made.scope, catalog}, how.on, "ON");
  for (const BoundExprPtr& condition : made.on) lint_empty_groups(catalog, *condition, made, {});
  for (ScopeColumn& name : made.scope) {
    if (!made.keeps_unmatched || (made.kind != full_join && !made.right->supplies(*name.expr)))
      continue;
    name.expr = amended(name.expr, [](BoundExpr& expr) { expr.facts.range.may_be_null = true; });
  }
  return made;
}

// Whether it is an UNNEST, or joins that begin with one and keep no unmatched right row.
bool begins_with_unnest(const tree::TableRef& item) {
  if (item.kind != tree::TableRef::Kind::join) return is_unnest(item);
  return (item.join == Join::inner || item.join == Join::left) && begins_with_unnest(*item.left);
}

// JOIN binds more tightly than a comma, but in `t, UNNEST(t.a) JOIN u` the UNNEST needs t first.
FromItem bind_after_comma(Catalog& catalog, FromItem left, const tree::TableRef& item) {
  if (item.kind != tree::TableRef::Kind::join || !begins_with_unnest(item)) {
    return bind_join(catalog, std::move(left), item, nullptr);
  }
  return bind_join(catalog, bind_after_comma(catalog, std::move(left), *item.left), *item.right,
                   &item);
}

}  // namespace

FromItem pair_up(Catalog& catalog, FromItem::Kind kind, FromItem left, FromItem right) {
  FromItem join{.kind = kind,
                .location = right.location,
                .first_column = left.first_column,
                .end_column = right.end_column,
                .window_specs = left.window_specs,
                .ttl = catalog.settings.state_ttl};
  join.window_specs.insert(join.window_specs.end(), right.window_specs.begin(),
                           right.window_specs.end());
  join.left = std::make_unique<FromItem>(std::move(left));
  join.right = std::make_unique<FromItem>(std::move(right));
  return join;
}

FromItem bind_item(Catalog& catalog, const tree::TableRef& item) {
  using enum tree::TableRef::Kind;
  const std::string& alias = item.alias.name.text;
  switch (item.kind) {
    case name: {
      FromItem from = bind_named(catalog, item);
      if (item.as_of != nullptr)
        refuse(item.location, "FOR SYSTEM_TIME AS OF is for the right side of a JOIN");
      if (!from.relation.is_upserted) return from;
      refuse(item.location,
             "the rows of {} revise earlier ones, and results here are final; join it with FOR "
             "SYSTEM_TIME AS OF, {}",
             item.name.text, kRunsInFlink);
    }
    case subquery: {
      const tree::NamedQuery query{
          {alias.empty() ? "subquery" : alias, item.location}, item.alias.columns, item.query};
      return from_item_of(catalog, plan_stream(catalog, query, StreamRole::subquery), alias,
                          item.location);
    }
    case match:
      return from_item_of(catalog, plan_match(catalog, item), alias, item.location);
    case join:
      return bind_join(catalog, bind_item(catalog, *item.left), *item.right, &item);
    case function:
      if (is_window_name(item.function->text)) return bind_window(catalog, item);
      if (is_unnest(item))
        refuse(item.location,
               "{0} reads a column of what comes before it; write FROM t, {0}(t.items) AS item",
               item.function->text);
      refuse(item.location, "this is not a window that can be used in FROM; {}", kWindowAdvice);
  }
  __builtin_unreachable();
}

FromItem bind_from(Catalog& catalog, const tree::TableRefs& items) {
  if (items.size() > kMaxDepth)
    refuse(items[kMaxDepth]->location, "a FROM may list up to {} streams", kMaxDepth);
  FromItem from = bind_item(catalog, *items.front());
  for (const tree::TableRef* item : std::span(items).subspan(1))
    from = bind_after_comma(catalog, std::move(from), *item);
  return from;
}

BoundExprs bind_conjuncts(const Binder& binder, const tree::Expr* condition,
                          std::string_view clause) {
  BoundExprs conjuncts;
  if (condition == nullptr) return conjuncts;
  const BoundExprPtr whole = coerce(binder.bind(*condition), Type::boolean, clause);
  binder.catalog.builder.count_expr_nodes(whole->size, whole->location);
  require_row_value(whole, clause);
  lint_expression(binder.catalog, *whole);
  split_conjuncts(whole, conjuncts);
  return conjuncts;
}

}  // namespace hw::sql
