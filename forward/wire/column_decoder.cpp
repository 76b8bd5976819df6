#include "forward/wire/column_decoder.hpp"

#include <numeric>

#include "runtime/base/text.hpp"

namespace hw {
namespace {

class CellReader {
 public:
  CellReader(const Field& field, std::size_t rows) : field_(field), rows_(rows) {}

  PackedCells read(wire::Column::Reader column) {
    cells_.type = field_.type;
    cells_.base = column.getBase();
    const auto nulls = column.getNulls();
    if (nulls.size() != 0) cells_.nulls = array(nulls, 1);
    if (field_.type == Type::boolean && column.isBooleans()) {
      cells_.cells = array(column.getBooleans(), 1);
    } else if (field_.type == Type::real && column.isDoubles()) {
      cells_.cells = array(column.getDoubles(), 64);
    } else if (has_offsets(field_.type) && column.isBytes()) {
      read_text(column.getBytes());
    } else if (field_.type == Type::bigint || field_.type == Type::timestamp) {
      read_integers(column);
    } else {
      refuse("cells of another type");
    }
    return cells_;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    fail(Code::corrupt, "column {} of some inputs has {}", field_.name, what);
  }

  const std::uint8_t* array(capnp::AnyList::Reader list, std::size_t bits) {
    const auto raw = list.getRawBytes();
    if (list.size() != rows_ || raw.size() != (rows_ * bits + 7) / 8) {
      refuse("the wrong number of cells");
    }
    return raw.begin();
  }

  void read_integers(wire::Column::Reader column) {
    const auto take = [&](capnp::AnyList::Reader list, std::uint32_t width) {
      cells_.width = width;
      cells_.cells = array(list, 8 * width);
    };
    if (column.isIntegers8()) return take(column.getIntegers8(), 1);
    if (column.isIntegers16()) return take(column.getIntegers16(), 2);
    if (column.isIntegers32()) return take(column.getIntegers32(), 4);
    if (column.isIntegers64()) return take(column.getIntegers64(), 8);
    refuse("cells of another type");
  }

  void read_text(wire::Column::Bytes::Reader from) {
    const std::string_view text = view_of(from.getData());
    cells_.cells = array(from.getEnds(), 32);
    cells_.text = text.data();
    std::uint32_t start = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto end = cells_.load<std::uint32_t>(row);
      if (end < start || end > text.size()) refuse("a cell outside its bytes");
      start = end;
    }
    for (std::size_t row = 0; field_.type == Type::decimal && row < rows_; ++row) {
      const Value cell = cells_.value(row);
      if (cell.type != Type::null && !digits_of(cell.bytes)) refuse("a DECIMAL that is no number");
    }
    if (field_.type != Type::text) return;
    const bool is_ascii = (std::accumulate(text.begin(), text.end(), 0, std::bit_or()) & 0x80) == 0;
    for (std::size_t row = 0; !is_ascii && row < rows_; ++row) {
      if (!is_utf8(cells_.value(row).bytes)) refuse("text that is not UTF-8");
    }
  }

  const Field& field_;
  std::size_t rows_;
  PackedCells cells_;
};

template <class Entry>
void widen(const PackedCells cells, std::size_t rows, Column& into) {
  auto* integers = into.extend<std::uint64_t>(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    integers[row] = static_cast<std::uint64_t>(cells.base) + cells.load<Entry>(row);
  }
}

}  // namespace

PackedCells read_cells(wire::Column::Reader from, const Field& field, std::size_t rows) {
  return CellReader(field, rows).read(from);
}

Column read_column(wire::Column::Reader from, const Field& field, std::size_t rows) {
  const PackedCells cells = read_cells(from, field, rows);
  Column column(field.type);
  const std::uint32_t width = cells.nulls == nullptr ? cells.width : 0;
  if (width == 1) widen<std::uint8_t>(cells, rows, column);
  if (width == 2) widen<std::uint16_t>(cells, rows, column);
  if (width == 4) widen<std::uint32_t>(cells, rows, column);
  if (width == 8) widen<std::uint64_t>(cells, rows, column);
  for (std::size_t row = column.size(); row < rows; ++row) column.append(cells.value(row));
  return column;
}

}  // namespace hw
