#include "runtime/columns/columns.hpp"

#include <numeric>

namespace hw {

std::vector<Type> types_of(const Stream& stream) {
  std::vector<Type> types;
  types.reserve(stream.columns.size());
  for (const Field& field : stream.columns) types.push_back(field.type);
  return types;
}

Buffer<std::uint32_t> all_rows(std::size_t count) {
  Buffer<std::uint32_t> rows;
  rows.resize(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Columns::Columns(std::span<const Type> types) : views_(types.size()) {
  columns_.reserve(types.size());
  for (const Type type : types) columns_.emplace_back(type);
}

std::size_t Columns::bytes_held() const {
  std::size_t bytes = views_.size() * sizeof(ColumnView);
  for (const Column& column : columns_) bytes += column.bytes_held();
  return bytes;
}

std::vector<Type> Columns::types() const {
  std::vector<Type> types;
  types.reserve(width());
  for (const Column& column : columns_) types.push_back(column.type());
  return types;
}

Views Columns::views() const {
  for (std::size_t i = 0; i < width(); ++i) views_[i] = columns_[i].view();
  return views_;
}

void Columns::clear() {
  for (Column& column : columns_) column.clear();
}

void Columns::append(Views source, Selection rows) {
  for (std::size_t i = 0; i < width(); ++i) columns_[i].append(source[i], rows);
}

void Columns::append_ascending(Views source, Selection rows) {
  if (!is_contiguous(rows)) return append(source, rows);
  for (std::size_t i = 0; i < width(); ++i) columns_[i].append(source[i], rows[0], rows.size());
}

void Columns::append_nulls(std::size_t count) {
  for (Column& column : columns_) column.append_nulls(count);
}

void Columns::keep(Selection rows) {
  for (Column& column : columns_) {
    Column kept(column.type());
    kept.append(column.view(), rows);
    column = std::move(kept);
  }
}

}  // namespace hw
