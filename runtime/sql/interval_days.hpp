#pragma once

#include "runtime/sql/bound_expr.hpp"

// PostgreSQL keeps an interval's days apart from its hours: INTERVAL '36 hours' has no days, while
// the same difference of two times has 1 day and 12 hours. Here a row holds only the length. So for
// extract, which alone can tell, the days are worked out from the expression that made the
// interval.
namespace hw::sql {

// The days of an INTERVAL, as a DOUBLE PRECISION. It does not look inside the columns of `layout`.
// Null means as many days as fit in the interval's length, which is also the answer for a column or
// an aggregate that may have any.
BoundExprPtr days_of(const BoundExprPtr& interval, const RowLayout& layout);

// The call extract(field, interval), with the days as a third argument if they make a difference.
// Otherwise null.
BoundExprPtr extract_with_days(const BoundExprs& arguments, const RowLayout& layout,
                               SqlLocation location);

}  // namespace hw::sql
