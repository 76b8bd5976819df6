#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/columns/columns.hpp"

// The cells of one rejected row in a single string, which checkpoints store as it is. Each cell is
// a byte for its type and then, unless it is NULL, a 64-bit number or length, and that many bytes.
namespace hw::engine {

// Text that is not UTF-8 is packed as bytes. A row that is too large gives an empty string.
std::string pack_row(Views columns, std::size_t row);
// The values borrow from `packed`. Throws Code::corrupt if they do not fit the table.
std::vector<Value> unpack_row(std::string_view packed, const Stream& table);

}  // namespace hw::engine
