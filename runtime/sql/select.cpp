#include "runtime/sql/select.hpp"

#include "runtime/sql/lint.hpp"
#include "runtime/sql/over.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/sql/window_spec.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Expr::Kind;

// The name of a column with no AS. Empty where PostgreSQL would say "?column?", or Flink "EXPR$1".
std::string_view implied_name(const tree::Expr& expr, bool is_flink) {
  if (expr.kind == Kind::column) return expr.names.back().text;
  if (expr.kind == Kind::field) return expr.text;
  if (is_flink) return {};
  if (expr.kind == Kind::cast || expr.kind == Kind::subscript)
    return implied_name(*expr.operands[0], false);
  const bool is_word_of_grammar = is_among(expr.text, "nullif greatest least");
  return expr.kind == Kind::call && !is_word_of_grammar ? std::string_view(expr.text) : "";
}

BoundExprPtr counted(Catalog& catalog, const BoundExprPtr& expr) {
  catalog.builder.count_expr_nodes(expr->size, expr->location);
  lint_expression(catalog, *expr);
  return expr;
}

// The window of a GROUP BY TUMBLE(...) or its like, if there is one.
BoundExprPtr find_group_window(const Binder& binder, const tree::Exprs& keys) {
  for (const tree::Expr* key : keys) {
    if (key->kind == Kind::call && is_window_name(key->text) && !find_user_function({binder, *key}))
      return bind_group_window({binder, *key});
  }
  return nullptr;
}

}  // namespace

BoundSelect::BoundSelect(Catalog& catalog, const tree::Select& written)
    : location_(written.targets.empty() ? written.keyword : written.targets[0].location) {
  if (written.targets.empty()) refuse(location_, "SELECT needs at least one column");
  if (written.from.empty()) refuse(location_, "SELECT needs a FROM; name a table or a view");
  from_ = bind_from(catalog, written.from);
  grouping_.where = bind_where(catalog, from_, written.where);
  Binder binder{from_.scope, catalog, written.windows};
  binder.group_window = find_group_window(binder, written.group_by);
  if (binder.group_window) from_.window_specs.push_back(binder.group_window->window_spec);

  for (const tree::Target& target : written.targets) bind_target(binder, target);
  if (columns_.empty()) refuse(location_, "SELECT needs a column besides the processing time");
  for (const BoundExprPtr& column : columns_) counted(catalog, column);
  for (const tree::Expr* key : written.group_by) {
    grouping_.keys.push_back(counted(catalog, default_to_text(bind_key(binder, *key))));
    require_row_value(grouping_.keys.back(), "GROUP BY");
  }
  if (written.having != nullptr) {
    grouping_.having = {
        counted(catalog, coerce(binder.bind(*written.having), Type::boolean, "HAVING"))};
    forbid_kind(ExprKind::window_function, grouping_.having[0], "HAVING");
  }
  if (written.qualify != nullptr) bind_qualify(binder, *written.qualify);
  if (find_distinct(columns_ + qualify_, ExprKind::window_function).empty()) {
    if (!written.windows.empty())
      refuse(written.windows[0]->location, "no function uses this WINDOW; remove it");
    if (!qualify_.empty())
      refuse(qualify_[0]->location,
             "QUALIFY filters on a function with OVER, and there is none; write WHERE or HAVING");
  }
  for (const BoundExprPtr& expr : columns_ + grouping_.where + grouping_.having) {
    if (expr->type == Type::boolean) lint_empty_groups(catalog, *expr, from_, grouping_.keys);
  }

  const BoundExprs aggregates = find_distinct(columns_ + qualify_, ExprKind::aggregate);
  is_grouped_ = !grouping_.keys.empty() || !aggregates.empty() || !grouping_.having.empty();
  grouping_.location = !grouping_.keys.empty() ? written.group_by[0]->location
                       : !aggregates.empty()   ? aggregates[0]->location
                                               : location_;
  if (written.distinct) group_by_all_columns(*written.distinct);
}

void BoundSelect::bind_target(const Binder& binder, const tree::Target& target) {
  const tree::Expr& value = *target.expr;
  if (value.kind == Kind::star) return bind_star(binder, target);
  std::string name(target.name.text.empty() ? implied_name(value, binder.is_flink())
                                            : target.name.text);
  if (name.empty())
    name = binder.is_flink() ? fmt::format("EXPR${}", columns_.size())
                             : fmt::format("column{}", columns_.size() + 1);
  const Scope fields = value.kind == Kind::column ? binder.fields_of(value.names) : Scope();
  for (const ScopeColumn& field : fields)
    add_column(name + '.' + field.column, field.expr, target.location);
  if (fields.empty()) add_column(name, binder.bind_or_processing_time(value), target.location);
}

void BoundSelect::bind_star(const Binder& binder, const tree::Target& target) {
  const tree::Names& names = target.expr->names;
  if (!target.name.text.empty()) refuse(target.location, "* cannot be renamed; remove AS");
  const std::string qualifier = names.empty() ? "" : names[0].text;
  const bool is_stream =
      names.size() < 2 && std::ranges::count(binder.scope, qualifier, &ScopeColumn::qualifier) > 0;
  const Scope fields = names.empty() || is_stream ? Scope() : binder.fields_of(names);
  for (const ScopeColumn& field : fields) add_column(field.column, field.expr, target.location);
  if (!fields.empty()) return;
  binder.check_qualifier(qualifier, target.location);
  if (names.size() > 1)
    refuse(target.location, "{} is not a ROW; write its name alone", names.back().text);
  for (const ScopeColumn& name : binder.scope) {
    if (name.is_synonym || (qualifier.empty() ? name.needs_qualifier : name.qualifier != qualifier))
      continue;
    add_column(name.column, moved_to(name.expr, target.location), target.location);
  }
}

void BoundSelect::add_column(std::string name, BoundExprPtr expr, SqlLocation location) {
  if (columns_.size() + processing_times_.size() == kMaxColumns)
    refuse(location, "a stream may have up to {} columns", kMaxColumns);
  if (expr->type == kProcessingTime) return processing_times_.push_back(std::move(name));
  columns_.push_back(std::move(expr));
  output_columns_.push_back({.name = std::move(name), .location = location});
}

void BoundSelect::set_columns(BoundExprs columns, std::span<const TypedName> names) {
  columns_ = std::move(columns);
  output_columns_.clear();
  for (const TypedName& name : names)
    output_columns_.push_back({.name = name.name, .location = name.location});
}

// Binds a key of GROUP BY. A number counts columns of the select list, and a name means an alias in
// that list only if FROM has no such column.
BoundExprPtr BoundSelect::bind_key(const Binder& binder, const tree::Expr& key) const {
  if (key.is_constant()) {
    const BoundExprPtr ordinal = binder.bind(key);
    if (ordinal->type != Type::bigint || ordinal->number < 1 ||
        ordinal->number > std::ssize(columns_)) {
      refuse(key.location, "a constant in GROUP BY is a place in the select list, from 1 to {}",
             columns_.size());
    }
    return columns_[ordinal->number - 1];
  }
  if (key.kind == Kind::column && key.names.size() == 1 &&
      !binder.find_column("", key.names[0].text, key.location)) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (output_columns_[i].name == key.names[0].text) return columns_[i];
    }
  }
  return binder.bind(key);
}

// As in GROUP BY, a name may be an alias.
void BoundSelect::bind_qualify(Binder binder, const tree::Expr& condition) {
  Scope aliases;
  for (std::size_t i = 0; i < columns_.size(); ++i)
    aliases.push_back({"", output_columns_[i].name, columns_[i]});
  binder.outer = &aliases;
  split_conjuncts(counted(binder.catalog, coerce(binder.bind(condition), Type::boolean, "QUALIFY")),
                  qualify_);
}

void BoundSelect::group_by_all_columns(SqlLocation distinct) {
  const auto has = [&](ExprKind kind) { return !find_distinct(columns_ + qualify_, kind).empty(); };
  if (is_grouped_ || has(ExprKind::window_function) ||
      std::ranges::count(columns_, Type::timestamp, &BoundExpr::type) == 0) {
    refuse(distinct,
           "SELECT DISTINCT needs a window column in its list, and no aggregate; for the first row "
           "of each key, write QUALIFY row_number() OVER (PARTITION BY key ORDER BY ts) = 1");
  }
  for (const BoundExprPtr& column : columns_) grouping_.keys.push_back(default_to_text(column));
  grouping_.location = distinct;
  is_grouped_ = true;
}

Relation BoundSelect::plan(PlanBuilder& builder, std::uint32_t stream) const {
  const BoundExprs wanted = columns_ + qualify_;
  if (!is_grouped_) refuse_ungrouped_windows(from_, nullptr);
  SelectBuilder select = is_grouped_
                             ? plan_window(builder, stream, from_, grouping_, wanted)
                             : plan_from_item(builder, stream, from_, grouping_.where, wanted);
  plan_window_functions(select, wanted);
  for (const auto& [function, source] : select.ranks)
    limit_rank(builder, source, *function, qualify_);
  select.filters = select.filters + qualify_;
  Relation relation = select.finish(columns_, output_columns_);
  relation.processing_times = processing_times_;
  return relation;
}

}  // namespace hw::sql
