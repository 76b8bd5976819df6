#pragma once

#include <cstring>
#include <string_view>

#include "capi/src/arrow/abi.hpp"
#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/expr/expression.hpp"

namespace hw::capi {

// An Arrow array whose counts have been checked, read from some row on.
class ArrowCells {
 public:
  // Its row 0 is the array's row `first`, and `count` rows must follow.
  ArrowCells(const ArrowArray& array, std::size_t first, std::size_t count, std::string_view name);

  bool has_nulls() const { return validity_ != nullptr; }
  bool is_null(std::size_t row) const { return has_nulls() && !bit(validity_, row); }
  bool bit(const char* bits, std::size_t row) const {
    return (bits[(offset_ + row) / 8] >> (offset_ + row) % 8 & 1) != 0;
  }

  std::size_t buffer_count() const { return static_cast<std::size_t>(array_->n_buffers); }
  const char* buffer(std::size_t index) const;  // fails if there is none

  template <class Cell>
  const char* address(const char* cells, std::size_t row) const {
    return cells + (offset_ + row) * sizeof(Cell);
  }
  // Buffers need not be aligned.
  template <class Cell>
  Cell at(const char* cells, std::size_t row) const {
    Cell cell;
    std::memcpy(&cell, address<Cell>(cells, row), sizeof(Cell));
    return cell;
  }

  [[noreturn]] void refuse(std::string_view why) const;

 private:
  const ArrowArray* array_;
  std::string_view name_;
  std::size_t offset_ = 0;
  const char* validity_ = nullptr;
};

// Turns an Arrow array into a table's column, some rows at a time.
class ArrowColumn {
 public:
  // Fails if the column cannot take cells of that format.
  ArrowColumn(const Field& field, const ArrowSchema& schema, const ArrowCells& cells);

  // The view is good until the next call. Rows whose cells do not fit are added to `malformed`,
  // counted from `first`.
  ColumnView read(std::size_t first, std::size_t count, Failures& malformed);

 private:
  using Read = ColumnView (ArrowColumn::*)();

  Read reader_for(std::string_view format) const;
  Read decimal_reader(std::string_view format);
  template <class From>
  Read integer_reader() const;

  template <class From, class To, class Convert>
  ColumnView convert(Convert convert);
  template <class From, class To>
  ColumnView read_numbers();
  template <std::int64_t kPerSecond>
  ColumnView read_times();
  template <class Offset>
  ColumnView read_strings();
  template <class Units>
  ColumnView read_decimals();
  ColumnView read_string_views();
  ColumnView read_booleans();
  ColumnView read_nulls();

  void append_string(std::size_t row, const char* data, std::size_t size);
  void reject(std::size_t row, std::string_view why);

  const Field* field_;
  ArrowCells cells_;
  Read read_;
  int scale_ = 0;  // of an array of decimals

  // Of the call in hand.
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  Failures* malformed_ = nullptr;
  Column copy_;
  Buffer<std::uint8_t> nulls_;
};

}  // namespace hw::capi
