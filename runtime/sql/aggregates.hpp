#pragma once

#include <functional>

#include "runtime/sql/functions.hpp"

namespace hw::sql {

bool is_aggregate(const FunctionCall& call);

// Turns an aggregate, whose summaries are not filled in yet, into what stands for its value.
using AggregateUse = std::function<BoundExprPtr(BoundExpr)>;

// Binds the call, whatever OVER it has. Some are computed from others, as the avg of decimals is
// from a sum and a count, so `use` may get several.
BoundExprPtr bind_aggregate(const FunctionCall& call, const AggregateUse& use);
// For a GROUP BY.
BoundExprPtr bind_aggregate(const FunctionCall& call);

// `columns` has the input column of each argument, and then of the filter if there is one.
plan::Aggregate make_aggregate(const BoundExpr& expr, std::span<const std::size_t> columns);

SortKey sort_key_of(const tree::SortItem& item, std::size_t column, Dialect dialect);

}  // namespace hw::sql
