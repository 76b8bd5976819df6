#pragma once

#include <utility>
#include <vector>

#include "runtime/sql/plan_builder.hpp"

namespace hw::sql {

using Timings = std::vector<std::pair<BoundExprPtr, Timing>>;

// Builds the chain of operators for one SELECT. `node` is the last operator so far, and `layout`
// describes its columns.
//
// Filters are not planned at once. They wait in `filters` until the next projection, so that both
// become one Transform, which runs inside the preceding window or join if there is one.
struct SelectBuilder {
  PlanBuilder* builder;
  std::uint32_t stream;
  std::size_t node;
  RowLayout layout;
  bool is_lookup = false;
  bool awaits_transform = false;  // `node` is a window, join or match that has no Transform yet
  BoundExprs filters{};
  Timings timings{};
  Lateness lateness{};
  std::vector<std::pair<BoundExprPtr, RankSource>>
      ranks{};  // of the last window function's operator

  // How an expression relates to the time of its row, or why it is not a time column.
  Timing timing_of(const BoundExpr& expr) const;

  // The time column among `exprs` that says the most about a row's time, or null.
  BoundExprPtr narrowest_time(const BoundExprs& exprs) const;
  // A column that equals the row's time, or else an expression for that.
  BoundExprPtr row_time() const;
  // Notes that each row now has the latest time that a row with its value of `column` can have.
  void move_to_end_of(const BoundExprPtr& column);

  // Applies the pending filters and projects to `columns`. Adds no operator if nothing would
  // change.
  void project(const BoundExprs& columns);

  // Projects to `needed`, plus the existing columns that `wanted` will read later. Returns the
  // column index of each of `needed`.
  std::vector<std::size_t> project_needed(const BoundExprs& needed, const BoundExprs& wanted);

  // Projects to the select list, which ends the SELECT. `named` has each column's name and
  // location.
  Relation finish(const BoundExprs& columns, std::vector<RelationColumn> named);

 private:
  void transform(const BoundExprs& columns);
};

// Refuses `column` unless it is a time column. `needed_by` names the clause in the message.
void require_time(const Timing& timing, const BoundExpr& column, std::string_view needed_by);

// `columns` has the time column, `keys` keys, and then a column for each of `tie_breaks`.
plan::Ordering ordering_of(const Timing& timing, std::span<const std::size_t> columns,
                           std::size_t keys, std::vector<SortKey> tie_breaks);

// For plan descriptions: " per ..." if there are keys.
std::string describe_keys(const BoundExprs& keys);

}  // namespace hw::sql
