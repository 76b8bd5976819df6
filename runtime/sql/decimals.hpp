#pragma once

#include "runtime/sql/bound_expr.hpp"

// The types of DECIMAL expressions. They follow Flink's rules.
namespace hw::sql {

// A DECIMAL, a BIGINT, or a number as it was written, as a DECIMAL. Null for anything else.
BoundExprPtr as_decimal(const BoundExprPtr& number);

// The DECIMAL that holds all of them, if one is a DECIMAL and none is a DOUBLE PRECISION.
std::optional<Type> common_decimal(const BoundExprs& exprs);

// Null unless an argument is a DECIMAL and the function is exact for those.
BoundExprPtr call_on_decimals(std::string_view name, const BoundExprs& arguments,
                              SqlLocation location);

// sum / count, with the digits that avg has.
BoundExprPtr decimal_average(const BoundExprPtr& sum, const BoundExprPtr& count);

}  // namespace hw::sql
