#pragma once

#include "runtime/sql/bound_expr.hpp"

// Quoted constants that become times and intervals, which carry more than their value.
namespace hw::sql {

// Each takes the quoted text, and the constant that the cast of it gave.
// A time with no offset is moved to the zone that SET timezone had chosen where it was written.
BoundExprPtr complete_timestamp(const BoundExpr& quoted, const BoundExprPtr& in_utc);
BoundExprPtr complete_interval(const BoundExpr& quoted, const BoundExprPtr& length);

// If one of these operands is a local time, from AT TIME ZONE, a literal among the others that has
// no offset is a reading of the same clock. This takes it out of SET timezone's zone again.
void match_local_times(BoundExprs& operands);

}  // namespace hw::sql
