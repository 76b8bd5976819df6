#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/columns/column.hpp"

namespace hw {

// The column that an expression writes its values to, reused for every batch. It is as long as the
// batch, but only the selected rows are set.
class ResultVector {
 public:
  explicit ResultVector(Type type) : type_(type) {}

  // Begins a batch of `size` rows.
  void start(std::size_t size) {
    size_ = size;
    nulls_.clear();
    if (has_offsets(type_)) {
      values_.clear();
      offsets_.assign(1, 0);
    } else if (const std::size_t bytes = size * (type_ == Type::boolean ? 1 : sizeof(double));
               bytes > values_.size()) {
      values_.resize(bytes, 0);
    }
  }

  template <class Cell>
  Cell* cells() {
    return reinterpret_cast<Cell*>(values_.data());
  }

  template <class Cell>
  void set(std::uint32_t row, Cell cell) {
    cells<Cell>()[row] = cell;
  }

  // Text must be set in ascending order of rows.
  void set(std::uint32_t row, std::string_view text) {
    if (values_.size() + text.size() > std::numeric_limits<std::uint32_t>::max()) {
      fail(Code::limit, "an expression would make more than 4 GiB of text from one batch");
    }
    offsets_.resize(row + 1, offsets_.back());
    values_.append(text);
    offsets_.push_back(static_cast<std::uint32_t>(values_.size()));
  }

  void set_null(std::uint32_t row) {
    if (nulls_.empty()) nulls_.resize(size_, 0);
    nulls_[row] = 1;
  }

  ColumnView finish() {
    if (has_offsets(type_)) offsets_.resize(size_ + 1, offsets_.back());
    return {type_, values_.data(), offsets_.data(), nulls_.empty() ? nullptr : nulls_.data()};
  }

 private:
  Type type_;
  std::size_t size_ = 0;
  Buffer<char> values_;
  Buffer<std::uint32_t> offsets_;
  Buffer<std::uint8_t> nulls_;
};

}  // namespace hw
