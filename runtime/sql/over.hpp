#pragma once

#include "runtime/sql/functions.hpp"
#include "runtime/sql/select_builder.hpp"

// Window functions: calls with OVER.
namespace hw::sql {

// Whether the function means nothing without OVER.
bool needs_over(std::string_view name);
BoundExprPtr bind_over(const FunctionCall& call);

// Plans every window function that `wanted` contains, with one operator for those that share an
// OVER, and adds their values to the columns of `select`.
void plan_window_functions(SelectBuilder& select, const BoundExprs& wanted);

// Lets the operator that computes `number` drop the rows that one of `conditions` would drop.
void limit_rank(PlanBuilder& builder, const RankSource& source, const BoundExpr& number,
                const BoundExprs& conditions);

}  // namespace hw::sql
