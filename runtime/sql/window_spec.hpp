#pragma once

#include "runtime/sql/from_item.hpp"

// Binding the arguments of TUMBLE, HOP and SESSION.
namespace hw::sql {

// Binds the second argument, and refuses it unless it is a time column of `input`.
BoundExprPtr bind_window_time(const Binder& binder, const FromItem& input, const ParseNode& node);
// Binds the arguments after the time column. `name` is "tumble", "hop" or "session".
WindowSpec bind_shape(const Binder& binder, std::string_view name, ParseNodes arguments,
                      SqlLocation location);

}  // namespace hw::sql
