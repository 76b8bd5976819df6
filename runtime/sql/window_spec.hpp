#pragma once

#include "runtime/sql/from_item.hpp"
#include "runtime/sql/functions.hpp"

// Binding TUMBLE, HOP, CUMULATE and SESSION.
namespace hw::sql {

bool is_window_name(std::string_view name);
// Binds a window in FROM.
FromItem bind_window(Catalog& catalog, const tree::TableRef& written);

// Flink's older windows: GROUP BY TUMBLE(ts, ...), with TUMBLE_START(ts, ...) and the like.
bool is_group_window_function(std::string_view name);
// Gives the window_start of a new window.
BoundExprPtr bind_group_window(const FunctionCall& call);
// Gives a column of the binder's `group_window`.
BoundExprPtr bind_group_window_column(const FunctionCall& call);

}  // namespace hw::sql
