#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/base/buffer.hpp"
#include "runtime/columns/value.hpp"

namespace hw {

// Places of rows in a batch.
using Selection = std::span<const std::uint32_t>;

// The most rows that go through an operator at once.
inline constexpr std::size_t kBatchRows = 4096;

// The selection 0, 1, ... of up to kBatchRows rows.
Selection first_rows(std::size_t count);

// Moves values[rows[i]] to values[i]. The rows ascend, and there is at least one.
template <class T>
void move_to_front(T* values, Selection rows) {
  if (rows.back() - rows.front() + 1 == rows.size()) {
    std::memmove(values, values + rows.front(), rows.size() * sizeof(T));
  } else {
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = values[rows[i]];
  }
}

// Borrowed cells. A NULL cell still has some value, which may be read.
struct ColumnView {
  Type type = Type::null;
  const void* values = nullptr;
  const std::uint32_t* offsets = nullptr;  // text and bytes: one more than there are rows
  const std::uint8_t* nulls = nullptr;     // nonzero for NULL; may be absent if no cell is

  bool is_null(std::size_t row) const { return nulls != nullptr && nulls[row] != 0; }

  template <class Cell>
  const Cell* cells() const {
    return static_cast<const Cell*>(values);
  }

  template <class Cell>
  Cell at(std::size_t row) const {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      return {cells<char>() + offsets[row], offsets[row + 1] - offsets[row]};
    } else {
      return cells<Cell>()[row];
    }
  }

  Value value(std::size_t row) const;
  ColumnView from(std::size_t first_row) const;
};

// Owned cells of one type. Appending invalidates views.
class Column {
 public:
  explicit Column(Type type) : type_(type) {}

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  std::size_t bytes_held() const;
  ColumnView view() const;

  void clear();
  void append(const Value& value);
  void append(const ColumnView& source, Selection rows);  // in any order, also repeated
  void append(const ColumnView& source, std::size_t first_row, std::size_t count);
  void append_bytes(std::string_view bytes);
  void append_nulls(std::size_t count);
  // Keeps only `rows`, which ascend, by moving them to the front. The capacity stays.
  void keep_in_place(Selection rows);

  // Adds `count` fixed-width cells for the caller to write.
  template <class Cell>
  Cell* extend(std::size_t count) {
    grow(count);
    return reinterpret_cast<Cell*>(values_.extend(count * sizeof(Cell)));
  }

  void set_null(std::size_t row);

 private:
  void grow(std::size_t count) {
    size_ += count;
    if (!nulls_.empty()) nulls_.resize(size_, 0);
  }

  char* extend_bytes(std::size_t bytes);

  Type type_;
  std::size_t size_ = 0;
  Buffer<char> values_;
  Buffer<std::uint32_t> offsets_;
  Buffer<std::uint8_t> nulls_;  // empty until a cell is NULL
};

}  // namespace hw
