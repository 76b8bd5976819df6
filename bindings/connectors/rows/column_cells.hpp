#pragma once

#include <headwater.h>

#include <cstdint>
#include <string_view>

#include "runtime/base/buffer.hpp"

namespace hw::connectors {

// The cells of one column. Rows are set in order; setting an earlier row again drops later text.
class ColumnCells {
 public:
  ColumnCells(headwater_type type, std::size_t capacity);

  headwater_type type() const { return type_; }
  std::int64_t* integers() { return integers_.data(); }
  const std::int64_t* integers() const { return integers_.data(); }

  void set_integer(std::size_t row, std::int64_t value) { integers_[row] = value; }
  void set_real(std::size_t row, double value) { reals_[row] = value; }
  void set_boolean(std::size_t row, bool value) { bytes_[row] = static_cast<char>(value); }
  void set_text(std::size_t row, std::string_view value) {
    value.copy(make_room_for_text(row, value.size()), value.size());
    offsets_[row + 1] = offsets_[row] + value.size();
  }
  // The same, but faster, for text of which kOverread more bytes may be read.
  static constexpr std::size_t kOverread = 32;
  void set_padded_text(std::size_t row, std::string_view value) {
    if (value.size() > kOverread) return set_text(row, value);
    std::memcpy(make_room_for_text(row, kOverread), value.data(), kOverread);
    offsets_[row + 1] = offsets_[row] + value.size();
  }
  void set_null(std::size_t row);
  void set(std::size_t row, const headwater_value& value);
  // A byte for each of these rows, for the caller to set where a cell is NULL.
  std::uint8_t* nulls(std::size_t row, std::size_t count);

  // Readies rows from `row` on to be set again.
  void forget_from(std::size_t row) {
    if (row < nulls_end_) clear_nulls_from(row);
  }
  headwater_column from(std::size_t row) const;

  // Frees most of the room for text that the first `rows` do not use.
  void trim(std::size_t rows);
  std::size_t bytes_held() const;

 private:
  char* make_room_for_text(std::size_t row, std::size_t size) {
    if (offsets_[row] + size > bytes_.size()) bytes_.resize(offsets_[row] + size + kOverread * 8);
    return &bytes_[offsets_[row]];
  }
  void clear_nulls_from(std::size_t row);

  headwater_type type_;
  std::size_t capacity_;
  Buffer<std::int64_t> integers_;
  Buffer<double> reals_;
  Buffer<char> bytes_;
  Buffer<std::uint32_t> offsets_;
  Buffer<std::uint8_t> nulls_;  // empty until a cell is NULL
  std::size_t nulls_end_ = 0;   // no row from here on is NULL
};

}  // namespace hw::connectors
