#pragma once

#include "runtime/columns/columns.hpp"
#include "runtime/columns/failure.hpp"

namespace hw {

// Replaces `malformed` with the rows that no stream can hold, ascending and each once: those with
// text that is not UTF-8, too many bytes, a decimal that is not canonical, a NULL event time or
// another time out of range.
void find_malformed(const Stream& stream, Views columns, std::size_t count, Failures& malformed);
// Whether stored or received bytes can be a cell of this type. Printers count on that.
bool is_well_formed(Type type, std::string_view cell);

// Sorts them by row, and leaves each row its first fault.
void keep_first_of_each_row(Failures& malformed);

}  // namespace hw
