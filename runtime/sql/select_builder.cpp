#include "runtime/sql/select_builder.hpp"

#include <algorithm>

namespace hw::sql {
namespace {

// For the operators that have one, which are those that may await it.
plan::Transform& transform_of(plan::PlanNode& node) {
  return std::visit(
      [](auto& operation) -> plan::Transform& {
        if constexpr (requires { operation.transform; }) {
          return operation.transform;
        } else {
          fail(Code::internal, "an operator that has no transform was given one");
        }
      },
      node.operation);
}

bool is_exactly(const RowLayout& layout, const BoundExprs& columns) {
  return std::equal(
      columns.begin(), columns.end(), layout.exprs().begin(), layout.exprs().end(),
      [](const BoundExprPtr& a, const BoundExprPtr& b) { return b && same_expr(*a, *b); });
}

}  // namespace

Timing SelectBuilder::timing_of(const BoundExpr& expr) const {
  if (expr.type != Type::timestamp) return Timing::none("it is not a TIMESTAMP");
  if (expr.kind == ExprKind::row_time) return {};
  for (const auto& [known, timing] : timings) {
    if (same_expr(*known, expr)) return timing;
  }
  const WindowGrid* grid =
      expr.kind == ExprKind::window_column ? expr.window_spec->tumbling() : nullptr;
  if (grid == nullptr) return Timing::none();
  const Timing time = timing_of(*expr.children[0]);
  switch (static_cast<WindowColumn>(expr.number)) {
    case WindowColumn::start:
      return time.plus(0, grid->longest() - 1);
    case WindowColumn::end:
      return time.plus(-grid->longest(), -1);
    case WindowColumn::time:
      return time.plus(expr.window_spec->resolution - grid->longest(),
                       expr.window_spec->resolution - 1);
  }
  __builtin_unreachable();
}

BoundExprPtr SelectBuilder::narrowest_time(const BoundExprs& exprs) const {
  BoundExprPtr best;
  std::pair<Duration, Duration> least;
  for (const BoundExprPtr& expr : exprs) {
    const Timing timing = timing_of(*expr);
    const std::pair cost(timing.spread(), timing.high);
    if (!timing.is_time() || (best && cost >= least)) continue;
    best = expr;
    least = cost;
  }
  return best;
}

BoundExprPtr SelectBuilder::row_time() const {
  for (const auto& [expr, timing] : timings) {
    if (timing.is_time() && timing.low == 0 && timing.high == 0 && expr->kind == ExprKind::column &&
        layout.find(*expr))
      return expr;
  }
  return make_expr({.kind = ExprKind::row_time,
                    .type = Type::timestamp,
                    .number = static_cast<std::int64_t>(node)});
}

void SelectBuilder::move_to_end_of(const BoundExprPtr& column) {
  const Timing moved = timing_of(*column);
  Timings exact{{column, {moved.high, moved.high}}};
  if (const auto& spec = column->window_spec;
      spec && spec->tumbling() != nullptr &&
      column->number != static_cast<int>(WindowColumn::start)) {
    const Duration after_end =
        moved.high -
        (column->number == static_cast<int>(WindowColumn::time) ? spec->resolution : 0);
    const auto add = [&](WindowColumn other, Duration least, Duration most) {
      exact.emplace_back(make_window_column(other, spec, column->children[0]),
                         Timing{after_end + least, after_end + most});
    };
    add(WindowColumn::start, spec->tumbling()->shortest(), spec->tumbling()->longest());
    add(WindowColumn::end, 0, 0);
    add(WindowColumn::time, spec->resolution, spec->resolution);
  }
  for (auto& [expr, timing] : timings) timing = timing.plus(0, moved.spread());
  timings.insert(timings.begin(), exact.begin(), exact.end());
}

void SelectBuilder::project(const BoundExprs& columns) {
  if (awaits_transform || !filters.empty() || !is_exactly(layout, columns)) transform(columns);
}

std::vector<std::size_t> SelectBuilder::project_needed(const BoundExprs& needed,
                                                       const BoundExprs& wanted) {
  // The columns keep their order, so that the projection is often the identity and costs nothing.
  const RowLayout used = layout.used_by(wanted);
  const RowLayout given(needed);
  RowLayout next;
  for (const BoundExprPtr& expr : layout.exprs()) {
    if (expr && (used.find(*expr) || given.find(*expr))) next.find_or_append(expr);
  }
  std::vector<std::size_t> indices;
  for (const BoundExprPtr& expr : needed) indices.push_back(next.find_or_append(expr));
  project(next.exprs());
  return indices;
}

Relation SelectBuilder::finish(const BoundExprs& columns, std::vector<RelationColumn> named) {
  if (awaits_transform) builder->node(node).makes_steps = true;
  transform(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    named[i].type = columns[i]->type;
    named[i].timing = timing_of(*columns[i]);
    named[i].facts = columns[i]->facts;
    named[i].facts.local_literal.reset();  // it was linted in this SELECT
    for (const auto& [function, source] : ranks) {
      if (same_expr(*function, *columns[i])) named[i].rank = source;
    }
  }
  return {node, std::move(named), is_lookup, lateness};
}

void SelectBuilder::transform(const BoundExprs& columns) {
  plan::Transform made{builder->compiler().compile_all_of(filters, layout)};
  std::vector<Type> types;
  BoundExprs computed;
  for (const BoundExprPtr& column : columns) {
    builder->count_expr_nodes(1, column->location);
    made.columns.push_back(builder->compiler().compile(*column, layout));
    types.push_back(stored_type(column->type));
    if (!layout.find(*column)) computed.push_back(column);
  }
  if (types.size() > kMaxColumns) {
    refuse(columns.back()->location, "a row may carry up to {} columns; use fewer", kMaxColumns);
  }
  if (!awaits_transform) node = builder->add_node({plan::Select(), {node}, {}, stream});
  transform_of(builder->node(node)) = std::move(made);
  builder->node(node).types = std::move(types);
  if (!filters.empty()) builder->add_description(node, "keep " + describe(filters, " AND "));
  if (!computed.empty()) builder->add_description(node, "compute " + describe(computed));
  NodeNotes& notes = builder->notes(node);
  notes.layout = std::exchange(layout, RowLayout(columns));
  notes.filters = std::exchange(filters, {});
  notes.columns = layout.exprs();
  awaits_transform = false;
}

void require_time(const Timing& timing, const BoundExpr& column, std::string_view needed_by) {
  if (timing.is_time()) return;
  refuse(column.location, "{} needs a time column, and {} is not one: {}", needed_by,
         describe(column), timing.why_not);
}

plan::Ordering ordering_of(const Timing& timing, std::span<const std::size_t> columns,
                           std::size_t keys, std::vector<SortKey> tie_breaks) {
  for (std::size_t i = 0; i < tie_breaks.size(); ++i) tie_breaks[i].column = columns[1 + keys + i];
  const auto key_columns = columns.subspan(1, keys);
  return {{columns[0], timing.high},
          {key_columns.begin(), key_columns.end()},
          -timing.low,
          !tie_breaks.empty(),
          std::move(tie_breaks)};
}

std::string describe_keys(const BoundExprs& keys) {
  return keys.empty() ? "" : " per " + describe(keys);
}

}  // namespace hw::sql
