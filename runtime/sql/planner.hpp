#pragma once

#include <string_view>

#include "runtime/expr/function.hpp"
#include "runtime/plan/plan.hpp"
#include "runtime/syntax/dialect.hpp"

namespace hw {

// Parses, binds and plans a query. Throws Code::invalid_sql, with line, column and a caret, for any
// query that cannot be run exactly. The plan's warnings have the same form.
plan::Plan plan_query(std::string_view sql, const UserFunctions& functions,
                      sql::Dialect dialect = sql::Dialect::headwater);

}  // namespace hw
