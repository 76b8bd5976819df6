#pragma once

#include "runtime/sql/binder.hpp"

// Helpers for binding function calls. In each, `call` is a BoundExpr under construction: it has the
// function's name, its bound arguments and, if the program added a function of that name, that
// function.
namespace hw::sql {

BoundExprPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written, BoundExpr call);

// extract, date_part and date_trunc.
BoundExprPtr bind_calendar(const BoundExpr& written, const QuerySettings& settings);
BoundExprPtr bind_at_time_zone(const BoundExpr& written);

BoundExprPtr bind_concat(const BoundExpr& written);
BoundExprPtr bind_concat_with_separator(const BoundExpr& written);
BoundExprPtr bind_substring(const BoundExpr& written, Warnings& warnings);

// Refuses a call with fewer than `least` or more than `most` arguments.
void expect_arguments(const BoundExpr& call, std::size_t least, std::size_t most);
// Coerces the arguments to the types that the program's function declared, and sets the call's
// type.
void type_user_call(BoundExpr& call);

}  // namespace hw::sql
