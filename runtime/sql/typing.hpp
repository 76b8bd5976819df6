#pragma once

#include <string_view>

#include "runtime/sql/bound_expr.hpp"

// Builds expressions whose types agree, by PostgreSQL's rules. Calls on constants are folded.
namespace hw::sql {

// An explicit CAST.
BoundExprPtr cast(const BoundExprPtr& expr, Type type, SqlLocation location);

// An implicit cast: NULL and quoted constants can become any type, and BIGINT can become DOUBLE
// PRECISION. Refuses any other, naming `needed_by` in the message.
BoundExprPtr coerce(const BoundExprPtr& expr, Type type, std::string_view needed_by);

// Gives the type TEXT to a bare NULL or a quoted constant that nothing else has typed.
BoundExprPtr default_to_text(const BoundExprPtr& expr);

// Coerces all the expressions to a common type, and returns it.
Type unify(BoundExprs& exprs, std::string_view needed_by);

// Calls the overload of a built-in function or operator that best fits the arguments.
BoundExprPtr call(std::string_view name, BoundExprs arguments, SqlLocation location);
bool is_builtin(std::string_view name);

BoundExprPtr negate(const BoundExprPtr& condition);
BoundExprPtr is_null(const BoundExprPtr& expr);
BoundExprPtr make_boolean(bool value, SqlLocation location);
BoundExprPtr make_text(std::string_view text, SqlLocation location);

}  // namespace hw::sql
