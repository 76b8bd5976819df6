#pragma once

#include "forward/packing/ids.hpp"
#include "runtime/columns/columns.hpp"

// A `packedInputs` event: ids, then the types of the columns, then the cells.
namespace hw {

// The cells are the rows from `first_row` on.
void pack_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers, Views columns,
                 std::size_t first_row, ArrayWriter& to);

// Leaves the cells unread, and returns their types.
std::vector<Type> unpack_input_ids(ArrayReader& from, Ids& ids);
Columns unpack_inputs(std::string_view event, Ids& ids);

}  // namespace hw
