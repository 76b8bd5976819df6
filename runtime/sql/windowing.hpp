#pragma once

#include "runtime/sql/source.hpp"

// The arguments of TUMBLE, HOP and SESSION.
namespace hw::sql {

TermPtr bind_window_time(const Binder& binder, const Source& input, const Node& node);
// From those that follow the time column.
Windowing bind_shape(const Binder& binder, std::string_view name, Nodes arguments, Place place);

}  // namespace hw::sql
