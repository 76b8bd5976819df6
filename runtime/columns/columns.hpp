#pragma once

#include <span>
#include <vector>

#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"

namespace hw {

using Views = std::span<const ColumnView>;

std::vector<Type> types_of(const Stream& stream);

// Some of a list, by place: the key columns of a batch, say.
template <class T>
void pick(std::span<const T> all, std::span<const std::size_t> places, std::vector<T>& into) {
  into.clear();
  for (const std::size_t place : places) into.push_back(all[place]);
}

inline std::vector<Type> types_at(std::span<const Type> types,
                                  std::span<const std::size_t> places) {
  std::vector<Type> picked;
  pick(types, places, picked);
  return picked;
}

// Whether a selection that ascends leaves no row out between its ends.
inline bool is_contiguous(Selection rows) {
  return !rows.empty() && rows.back() - rows.front() + 1 == rows.size();
}

// The selection 0, 1, ... of any length.
Buffer<std::uint32_t> all_rows(std::size_t count);

// The bytes in a row's text and bytea cells.
inline std::size_t variable_bytes(Views columns, std::size_t first_row, std::size_t count = 1) {
  std::size_t bytes = 0;
  for (const ColumnView& column : columns) {
    if (has_offsets(column.type))
      bytes += column.offsets[first_row + count] - column.offsets[first_row];
  }
  return bytes;
}

// Owned rows, as columns of one length.
class Columns {
 public:
  explicit Columns(std::span<const Type> types);

  Column& operator[](std::size_t index) { return columns_[index]; }
  const Column& operator[](std::size_t index) const { return columns_[index]; }
  std::size_t width() const { return columns_.size(); }
  std::size_t bytes_held() const;
  std::vector<Type> types() const;

  // Good until the rows change.
  Views views() const;

  void clear();
  void append(Views source, Selection rows);            // in any order, also repeated
  void append_ascending(Views source, Selection rows);  // faster, if they have no gaps
  void append_nulls(std::size_t count);
  // Keeps only these rows, in this order, and gives the memory of the rest back.
  void keep(Selection rows);

 private:
  std::vector<Column> columns_;
  mutable std::vector<ColumnView> views_;
};

// The same for values that lie beside the columns.
template <class T>
void append(Buffer<T>& into, const T* source, Selection rows) {
  T* to = into.extend(rows.size());
  for (const std::uint32_t row : rows) *to++ = source[row];
}

template <class T>
void keep(Buffer<T>& values, Selection rows) {
  if (values.empty()) return;
  Buffer<T> kept;
  append(kept, values.data(), rows);
  values.swap(kept);
}

}  // namespace hw
