#include "runtime/sql/select.hpp"

#include "runtime/sql/lag.hpp"
#include "runtime/sql/lint.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// The name that PostgreSQL gives a column with no AS. Empty where it would say "?column?".
std::string_view implied_name(const ParseNode& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return name_of(*node.column_ref->fields[node.column_ref->n_fields - 1]);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return name_of(*node.func_call->funcname[node.func_call->n_funcname - 1]);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return implied_name(*node.type_cast->arg);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return "coalesce";
    default:
      return {};
  }
}

}  // namespace

BoundSelect::BoundSelect(Catalog& catalog, const PgQuery__SelectStmt& written, SqlLocation location)
    : location_(location_of(written.base, location)) {
  allow_only(written.base,
             {"target_list", "from_clause", "where_clause", "group_clause", "having_clause",
              "window_clause", "with_clause"},
             location_);
  if (written.n_target_list == 0) refuse(location_, "SELECT needs at least one column");
  if (written.n_from_clause == 0) refuse(location_, "SELECT needs a FROM; name a table or a view");
  from_ = bind_from(catalog, {written.from_clause, written.n_from_clause});
  const Binder binder{from_.scope, catalog, {written.window_clause, written.n_window_clause}};
  const auto counted = [&](const BoundExprPtr& expr) {
    catalog.builder.count_expr_nodes(expr->size, expr->location);
    lint_expression(catalog, *expr);
    return expr;
  };
  for (const ParseNode* target : ParseNodes(written.target_list, written.n_target_list)) {
    bind_target(binder, *target->res_target);
    counted(columns_.back());
  }
  if (!binder.windows.empty() && find_distinct(columns_, ExprKind::lag).empty()) {
    refuse(location_of(*binder.windows[0]), "no lag uses this WINDOW; remove it");
  }
  grouping_.where = bind_conjuncts(catalog, binder, written.where_clause, "WHERE");
  for (const ParseNode* key : ParseNodes(written.group_clause, written.n_group_clause)) {
    grouping_.keys.push_back(counted(default_to_text(bind_key(binder, *key))));
    for (const ExprKind kind : {ExprKind::aggregate, ExprKind::lag}) {
      forbid_kind(kind, grouping_.keys.back(), "GROUP BY");
    }
  }
  if (written.having_clause != nullptr) {
    grouping_.having =
        counted(coerce(binder.bind(*written.having_clause), Type::boolean, "HAVING"));
    forbid_kind(ExprKind::lag, grouping_.having, "HAVING");
  }
  for (const BoundExprPtr& expr : columns_ + grouping_.where + BoundExprs{grouping_.having}) {
    if (expr && expr->type == Type::boolean)
      lint_empty_groups(catalog, *expr, from_, grouping_.keys);
  }
  const BoundExprs aggregates = find_distinct(columns_, ExprKind::aggregate);
  is_grouped_ = !grouping_.keys.empty() || !aggregates.empty() || grouping_.having;
  grouping_.location = !grouping_.keys.empty() ? location_of(*written.group_clause[0])
                       : !aggregates.empty()   ? aggregates[0]->location
                                               : location_;
}

void BoundSelect::bind_target(const Binder& binder, const PgQuery__ResTarget& target) {
  const ParseNode& value = *target.val;
  const ParseNodes names = value.node_case == PG_QUERY__NODE__NODE_COLUMN_REF
                               ? ParseNodes(value.column_ref->fields, value.column_ref->n_fields)
                               : ParseNodes();
  if (names.empty() || names.size() > 2 || names.back()->node_case != PG_QUERY__NODE__NODE_A_STAR) {
    const std::string_view name = *target.name != '\0' ? target.name : implied_name(value);
    return add_column(
        name.empty() ? fmt::format("column{}", columns_.size() + 1) : std::string(name),
        binder.bind(value), target.location);
  }
  if (*target.name != '\0') refuse(target.location, "* cannot be renamed; remove AS");
  const std::string_view qualifier = names.size() == 2 ? name_of(*names[0]) : "";
  binder.check_qualifier(qualifier, target.location);
  for (const ScopeColumn& name : binder.scope) {
    if (qualifier.empty() ? name.needs_qualifier : name.qualifier != qualifier) continue;
    const auto move_here = [&](BoundExpr& expr) { expr.location = target.location; };
    add_column(name.column, amended(name.expr, move_here), target.location);
  }
}

void BoundSelect::add_column(std::string name, BoundExprPtr expr, SqlLocation location) {
  if (columns_.size() == kMaxColumns)
    refuse(location, "a stream may have up to {} columns", kMaxColumns);
  columns_.push_back(std::move(expr));
  output_columns_.push_back({.name = std::move(name), .location = location});
}

// Binds a key of GROUP BY. A number counts columns of the select list, and a name means an alias in
// that list only if FROM has no such column.
BoundExprPtr BoundSelect::bind_key(const Binder& binder, const ParseNode& key) const {
  const SqlLocation location = location_of(key);
  if (key.node_case == PG_QUERY__NODE__NODE_A_CONST) {
    const BoundExprPtr ordinal = binder.bind(key);
    if (ordinal->type != Type::bigint || ordinal->number < 1 ||
        ordinal->number > std::ssize(columns_)) {
      refuse(location, "a constant in GROUP BY is a place in the select list, from 1 to {}",
             columns_.size());
    }
    return columns_[ordinal->number - 1];
  }
  if (key.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && key.column_ref->n_fields == 1) {
    const std::string_view name = implied_name(key);
    if (BoundExprPtr column = binder.find_column("", name, location)) return column;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (output_columns_[i].name == name) return columns_[i];
    }
  }
  return binder.bind(key);
}

Relation BoundSelect::plan(PlanBuilder& builder, std::uint32_t stream) const {
  if (!is_grouped_) refuse_ungrouped_windows(from_, nullptr);
  SelectBuilder select = is_grouped_
                             ? plan_window(builder, stream, from_, grouping_, columns_)
                             : plan_from_item(builder, stream, from_, grouping_.where, columns_);
  plan_lags(select, columns_);
  select.finish(columns_);
  Relation relation{select.node, output_columns_, select.is_lookup, select.lateness};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    relation.columns[i].type = columns_[i]->type;
    relation.columns[i].timing = select.timing_of(*columns_[i]);
    relation.columns[i].facts = columns_[i]->facts;
    relation.columns[i].facts.local_literal.reset();  // it was linted in this SELECT
  }
  return relation;
}

}  // namespace hw::sql
