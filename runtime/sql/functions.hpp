#pragma once

#include "runtime/sql/binder.hpp"

// Helpers for binding function calls. In each, `call` is a BoundExpr under construction: it has the
// function's name, its bound arguments and, if the program added a function of that name, that
// function.
namespace hw::sql {

BoundExprPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written, BoundExpr call);

// Refuses a call with fewer than `least` or more than `most` arguments.
void expect_arguments(const BoundExpr& call, std::size_t least, std::size_t most);
// Coerces the arguments to the types that the program's function declared, and sets the call's
// type.
void type_user_call(BoundExpr& call);

}  // namespace hw::sql
