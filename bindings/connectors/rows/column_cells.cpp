#include "bindings/connectors/rows/column_cells.hpp"

#include <algorithm>
#include <headwater/rows.hpp>
#include <utility>

namespace hw::connectors {

ColumnCells::ColumnCells(headwater_type type, std::size_t capacity)
    : type_(type), capacity_(capacity) {
  if (type == HEADWATER_BOOLEAN) {
    bytes_.resize(capacity);
  } else if (type == HEADWATER_DOUBLE) {
    reals_.resize(capacity);
  } else if (headwater::has_offsets(type)) {
    bytes_.resize(kOverread);
    offsets_.resize(capacity + 1);
    offsets_[0] = 0;
  } else {
    integers_.resize(capacity);
  }
}

void ColumnCells::set_null(std::size_t row) {
  set(row, {.type = type_});
  *nulls(row, 1) = 1;
}

void ColumnCells::set(std::size_t row, const headwater_value& value) {
  switch (value.type) {
    case HEADWATER_NULL:
      return set_null(row);
    case HEADWATER_BOOLEAN:
      return set_boolean(row, value.integer != 0);
    case HEADWATER_DOUBLE:
      return set_real(row, value.real);
    case HEADWATER_TEXT:
    case HEADWATER_BYTEA:
    case HEADWATER_DECIMAL:
      return set_text(row, headwater::view(value.text));
    default:
      return set_integer(row, value.integer);
  }
}

std::uint8_t* ColumnCells::nulls(std::size_t row, std::size_t count) {
  if (nulls_.empty()) nulls_.assign(capacity_, 0);
  nulls_end_ = std::max(nulls_end_, row + count);
  return &nulls_[row];
}

void ColumnCells::clear_nulls_from(std::size_t row) {
  std::fill(&nulls_[row], nulls_.data() + nulls_end_, 0);
  nulls_end_ = row;
}

headwater_column ColumnCells::from(std::size_t row) const {
  headwater_column column{.type = type_, .nulls = row < nulls_end_ ? &nulls_[row] : nullptr};
  if (type_ == HEADWATER_BOOLEAN) {
    column.values = bytes_.data() + row;
  } else if (type_ == HEADWATER_DOUBLE) {
    column.values = reals_.data() + row;
  } else if (offsets_.empty()) {
    column.values = integers_.data() + row;
  } else {
    column.values = bytes_.data();
    column.offsets = &offsets_[row];
  }
  return column;
}

void ColumnCells::trim(std::size_t rows) {
  if (offsets_.empty()) return;
  // A little is left, so that the next batch of similar rows neither grows nor is trimmed.
  const std::size_t used = offsets_[rows];
  const std::size_t spare = used / 16 + kOverread * 16;
  if (bytes_.bytes_held() <= used + 2 * spare) return;
  Buffer<char> trimmed;
  trimmed.resize(used + spare);
  std::memcpy(trimmed.data(), bytes_.data(), used);
  bytes_ = std::move(trimmed);
}

std::size_t ColumnCells::bytes_held() const {
  return integers_.bytes_held() + reals_.bytes_held() + bytes_.bytes_held() +
         offsets_.bytes_held() + nulls_.bytes_held();
}

}  // namespace hw::connectors
