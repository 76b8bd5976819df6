#pragma once

#include "runtime/sql/binder.hpp"
#include "runtime/sql/select_builder.hpp"

namespace hw::sql {

// Binds lag(...) OVER (...). `call` has the bound arguments.
BoundExprPtr bind_lag(const Binder& binder, const PgQuery__FuncCall& written,
                      const BoundExpr& call);

// Plans every lag that `wanted` contains, with one operator for each distinct OVER, and adds their
// values to the columns of `select`.
void plan_lags(SelectBuilder& select, const BoundExprs& wanted);

}  // namespace hw::sql
