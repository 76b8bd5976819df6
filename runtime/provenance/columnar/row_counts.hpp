#pragma once

#include <cstdint>

#include "runtime/base/buffer.hpp"

namespace hw::engine {

// A count for each row of a chunk. While all are equal, one number stands for them, so a chunk that
// is held and released as a whole costs nothing for each row.
class RowCounts {
 public:
  std::size_t size() const { return size_; }
  std::uint32_t operator[](std::size_t row) const { return each_.empty() ? common_ : each_[row]; }
  bool are_equal() const { return each_.empty(); }

  // Adds `rows` rows with this count.
  void extend(std::size_t rows, std::uint32_t count) {
    if (size_ == 0) common_ = count;
    if (count != common_ || !each_.empty()) {
      separate();
      each_.resize(size_ + rows, count);
    }
    size_ += rows;
  }

  void increment(std::size_t first, std::size_t rows) {
    if (each_.empty() && rows == size_) {
      ++common_;
      return;
    }
    std::uint32_t* counts = separate() + first;
    for (std::size_t i = 0; i < rows; ++i) ++counts[i];
  }

  // Returns how many of the rows have come to zero.
  std::size_t decrement(std::size_t first, std::size_t rows) {
    if (each_.empty() && rows == size_) return --common_ == 0 ? rows : 0;
    std::uint32_t* counts = separate() + first;
    std::uint32_t zeros = 0;
    for (std::size_t i = 0; i < rows; ++i) zeros += --counts[i] == 0 ? 1 : 0;
    return zeros;
  }

  // Calls visit(first, rows, is_zero) for each run of these rows whose counts are, or are not,
  // zero.
  template <class Visit>
  void for_each_run(std::size_t first, std::size_t rows, Visit visit) const {
    if (each_.empty()) return visit(first, rows, common_ == 0);
    for (const std::size_t end = first + rows; first < end;) {
      const bool is_zero = each_[first] == 0;
      const std::size_t stop = is_zero ? skip_zeros(first, end) : skip_others(first, end);
      visit(first, stop - first, is_zero);
      first = stop;
    }
  }

  void clear() {
    size_ = 0;
    each_.clear();
  }

 private:
  std::uint32_t* separate() {
    if (each_.empty()) each_.resize(size_, common_);
    return each_.data();
  }

  // Survivors are few, so this looks at many counts at once.
  std::size_t skip_zeros(std::size_t row, std::size_t end) const {
    constexpr std::size_t kStep = 32;
    for (; row + kStep <= end; row += kStep) {
      std::uint32_t any = 0;
      for (std::size_t i = 0; i < kStep; ++i) any |= each_[row + i];
      if (any != 0) break;
    }
    while (row < end && each_[row] == 0) ++row;
    return row;
  }

  std::size_t skip_others(std::size_t row, std::size_t end) const {
    while (row < end && each_[row] != 0) ++row;
    return row;
  }

  std::size_t size_ = 0;
  std::uint32_t common_ = 0;
  Buffer<std::uint32_t> each_;
};

}  // namespace hw::engine
