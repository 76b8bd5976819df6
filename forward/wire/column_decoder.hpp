#pragma once

#include <cstring>

#include "forward/wire/wire.hpp"
#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"

namespace hw {

// One column as it lies in a message.
struct PackedCells {
  Type type = Type::null;
  std::uint32_t width = 0;  // of an integer, in bytes
  std::int64_t base = 0;
  const std::uint8_t* nulls = nullptr;  // bits
  const std::uint8_t* cells = nullptr;  // numbers, bits, or where each text ends
  const char* text = nullptr;

  Value value(std::size_t row) const {
    if (nulls != nullptr && bit(nulls, row)) return {};
    if (type == Type::boolean) return {type, bit(cells, row) ? 1 : 0};
    if (type == Type::real) return {.type = type, .real = load<double>(row)};
    if (has_offsets(type)) {
      const std::uint32_t start = row == 0 ? 0 : load<std::uint32_t>(row - 1);
      return {.type = type, .bytes = {text + start, load<std::uint32_t>(row) - start}};
    }
    const std::uint64_t entry = width == 1   ? load<std::uint8_t>(row)
                                : width == 2 ? load<std::uint16_t>(row)
                                : width == 4 ? load<std::uint32_t>(row)
                                             : load<std::uint64_t>(row);
    return {type, static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + entry)};
  }

  template <class Cell>
  Cell load(std::size_t row) const {
    Cell cell;
    std::memcpy(&cell, cells + row * sizeof cell, sizeof cell);
    return cell;
  }

  static bool bit(const std::uint8_t* bits, std::size_t row) {
    return ((bits[row / 8] >> (row % 8)) & 1) != 0;
  }
};

// These check a column of version 1, and throw Code::corrupt.
PackedCells read_cells(wire::Column::Reader from, const Field& field, std::size_t rows);
Column read_column(wire::Column::Reader from, const Field& field, std::size_t rows);

}  // namespace hw
