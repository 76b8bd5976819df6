#pragma once

#include "runtime/sql/binder.hpp"
#include "runtime/sql/flow.hpp"

namespace hw::sql {

// `call` has the bound arguments.
TermPtr bind_lag(const Binder& binder, const PgQuery__FuncCall& written, const Term& call);

// Adds the lags that `wanted` has to the flow's columns.
void plan_lags(Flow& flow, const Terms& wanted);

}  // namespace hw::sql
