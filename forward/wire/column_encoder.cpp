#include "forward/wire/column_encoder.hpp"

#include <algorithm>

namespace hw {
namespace {

// Cap'n Proto has no bulk setter, but a list of numbers is a plain array.
template <class Cell>
Cell* cells_of(typename capnp::List<Cell>::Builder list) {
  const auto bytes = capnp::AnyList::Reader(list.asReader()).getRawBytes();
  return reinterpret_cast<Cell*>(const_cast<kj::byte*>(bytes.begin()));
}

template <class Cell>
void narrow(const std::int64_t* from, std::int64_t base, typename capnp::List<Cell>::Builder list) {
  std::transform(from, from + list.size(), cells_of<Cell>(list),
                 [base](std::int64_t cell) { return static_cast<Cell>(cell - base); });
}

void write_bits(const std::uint8_t* bytes, capnp::List<bool>::Builder bits) {
  for (unsigned row = 0; row < bits.size(); ++row) bits.set(row, bytes[row] != 0);
}

}  // namespace

ColumnEncoder::ColumnEncoder(const ColumnView& cells, std::size_t rows)
    : cells_(cells), rows_(rows) {
  if (cells.nulls != nullptr &&
      std::count(cells.nulls, cells.nulls + rows, 0) == std::ptrdiff_t(rows)) {
    cells_.nulls = nullptr;
  }
  if (cells.type == Type::boolean) width_ = 1;
  if (has_offsets(cells.type)) width_ = 4;
  if (cells.type != Type::bigint && cells.type != Type::timestamp) return;

  const auto* integers = cells.cells<std::int64_t>();
  std::int64_t least = integers[0];
  std::int64_t greatest = least;
  for (std::size_t row = 0; row < rows; ++row) {
    least = std::min(least, integers[row]);
    greatest = std::max(greatest, integers[row]);
  }
  const std::uint64_t spread = std::uint64_t(greatest) - std::uint64_t(least);
  width_ = spread >> 8 == 0 ? 1 : spread >> 16 == 0 ? 2 : spread >> 32 == 0 ? 4 : 8;
  if (width_ < 8) base_ = least;
}

std::size_t ColumnEncoder::words() const {
  const std::size_t text = has_offsets(cells_.type) ? cells_.offsets[rows_] - cells_.offsets[0] : 0;
  return 12 + (rows_ * width_ + rows_ / 8 + text) / 8;
}

void ColumnEncoder::write(wire::Column::Builder column) const {
  if (cells_.nulls != nullptr) write_bits(cells_.nulls, column.initNulls(rows_));
  if (cells_.type == Type::boolean) {
    write_bits(cells_.cells<std::uint8_t>(), column.initBooleans(rows_));
  } else if (cells_.type == Type::real) {
    std::copy_n(cells_.cells<double>(), rows_, cells_of<double>(column.initDoubles(rows_)));
  } else if (has_offsets(cells_.type)) {
    const std::uint32_t* offsets = cells_.offsets;
    auto bytes = column.initBytes();
    std::transform(offsets + 1, offsets + 1 + rows_, cells_of<std::uint32_t>(bytes.initEnds(rows_)),
                   [start = offsets[0]](std::uint32_t end) { return end - start; });
    bytes.setData(data_of({cells_.cells<char>() + offsets[0], offsets[rows_] - offsets[0]}));
  } else {
    write_integers(column);
  }
}

void ColumnEncoder::write_integers(wire::Column::Builder column) const {
  const auto* from = cells_.cells<std::int64_t>();
  column.setBase(base_);
  switch (width_) {
    case 1:
      return narrow<std::uint8_t>(from, base_, column.initIntegers8(rows_));
    case 2:
      return narrow<std::uint16_t>(from, base_, column.initIntegers16(rows_));
    case 4:
      return narrow<std::uint32_t>(from, base_, column.initIntegers32(rows_));
    default:
      return narrow<std::int64_t>(from, base_, column.initIntegers64(rows_));
  }
}

}  // namespace hw
