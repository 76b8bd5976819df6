#pragma once

#include <string_view>

#include "runtime/sql/bound_expr.hpp"

// Builds expressions whose types agree, by PostgreSQL's rules. Calls on constants are folded.
namespace hw::sql {

// An explicit CAST.
BoundExprPtr cast(const BoundExprPtr& expr, Type type, SqlLocation location);

// The same cells as another type, which must be stored in the same way.
BoundExprPtr retyped(const BoundExprPtr& expr, Type type);

// An implicit cast: NULL and quoted constants can become any type, exact numbers can become DECIMAL
// or DOUBLE PRECISION, and TEXT can become JSON. Refuses any other, naming `needed_by` in the
// message.
BoundExprPtr coerce(const BoundExprPtr& expr, Type type, std::string_view needed_by);

// The cast of a value that is put in a column: an implicit one, or one between numbers.
BoundExprPtr assign(const BoundExprPtr& expr, Type type, std::string_view column);

// Gives the type TEXT to a bare NULL or a quoted constant that nothing else has typed.
BoundExprPtr default_to_text(const BoundExprPtr& expr);

// Coerces all the expressions to a common type, and returns it.
Type unify(BoundExprs& exprs, std::string_view needed_by);

// Calls the overload of a built-in function or operator that best fits the arguments.
BoundExprPtr call(std::string_view name, BoundExprs arguments, SqlLocation location);
bool is_builtin(std::string_view name);

// The overload with exactly these types, or null.
const Builtin* find_builtin(std::string_view name, const std::vector<Type>& parameters,
                            std::optional<Type> result = {});
// Calls it as it is. `type` is its result's, with any digits.
BoundExprPtr apply_builtin(const Builtin& function, const BoundExprs& arguments, Type type,
                           SqlLocation location);

// `branches` are condition, value, ..., then the value otherwise.
BoundExprPtr make_case(BoundExprs branches, std::string_view needed_by, SqlLocation location);
BoundExprPtr make_coalesce(BoundExprs values, SqlLocation location);
// NULL for the rows that `expr` would reject.
BoundExprPtr try_or_null(const BoundExprPtr& expr);

BoundExprPtr negate(const BoundExprPtr& condition);
BoundExprPtr is_null(const BoundExprPtr& expr);
BoundExprPtr make_null(SqlLocation location);
BoundExprPtr make_integer(std::int64_t value, SqlLocation location);
BoundExprPtr make_interval(Duration length, SqlLocation location);
BoundExprPtr make_boolean(bool value, SqlLocation location);
BoundExprPtr make_text(std::string_view text, SqlLocation location);

}  // namespace hw::sql
