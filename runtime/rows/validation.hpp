#pragma once

#include "runtime/expr/expression.hpp"
#include "runtime/rows/columns.hpp"

namespace hw {

// Replaces `malformed` with the rows that no stream can hold, ascending and each once: those with
// text that is not UTF-8, too many bytes, a NULL event time or another time out of range.
void find_malformed(const Stream& stream, Views columns, std::size_t count, Failures& malformed);

}  // namespace hw
