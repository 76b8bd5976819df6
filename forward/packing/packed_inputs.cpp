#include "forward/packing/packed_inputs.hpp"

#include "forward/packing/packed_columns.hpp"

namespace hw {

void pack_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers, Views columns,
                 std::size_t first_row, ArrayWriter& to) {
  std::size_t rows = 0;
  for (const NumberRange& range : numbers) rows += range.count;
  pack_ids({table.index, partition}, numbers, to);
  pack_types(table, to);
  pack_columns(columns, first_row, rows, to);
}

std::vector<Type> unpack_input_ids(ArrayReader& from, Ids& ids) {
  unpack_ids(from, ids);
  return unpack_types(from);
}

Columns unpack_inputs(std::string_view event, Ids& ids) {
  ArrayReader from(event);
  Columns cells(unpack_input_ids(from, ids));
  unpack_columns(from, ids.count, cells);
  return cells;
}

}  // namespace hw
