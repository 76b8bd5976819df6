#pragma once

#include <utility>
#include <vector>

#include "runtime/sql/plan_builder.hpp"

namespace hw::sql {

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
  bool awaits_transform = false;  // `node` is a Window or Join that has no Transform yet
  BoundExprs filters{};
  std::vector<std::pair<BoundExprPtr, Timing>> timings{};
  Lateness lateness{};

  // How an expression relates to the time of its row, or why it is not a time column.
  Timing timing_of(const BoundExpr& expr) const;

  // Applies the pending filters and projects to `columns`. Adds no operator if nothing would
  // change.
  void project(const BoundExprs& columns);

  // Projects to `needed`, plus the existing columns that `wanted` will read later. Returns the
  // column index of each of `needed`.
  std::vector<std::size_t> project_needed(const BoundExprs& needed, const BoundExprs& wanted);

  // Projects to the select list, which ends the SELECT.
  void finish(const BoundExprs& columns);

 private:
  void transform(const BoundExprs& columns);
};

// Refuses `column` unless it is a time column. `needed_by` names the clause in the message.
void require_time(const Timing& timing, const BoundExpr& column, std::string_view needed_by);

// For plan descriptions: " per ..." if there are keys.
std::string describe_keys(const BoundExprs& keys);

}  // namespace hw::sql
