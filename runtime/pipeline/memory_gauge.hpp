#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/columns/column.hpp"

namespace hw::engine {

// Decides how many rows may enter before memory must be measured again, so that a pipeline stops
// close to its limit without measuring for every row.
class MemoryGauge {
 public:
  explicit MemoryGauge(std::size_t limit) : limit_(limit) {}

  bool needs_measure() const { return limit_ != 0 && (rows_ >= allowed_ || bytes_ >= limit_ / 32); }
  std::size_t allowance() const {
    return limit_ == 0 ? kBatchRows : allowed_ - std::min(rows_, allowed_);
  }

  void count(std::size_t rows, std::size_t bytes) {
    rows_ += rows;
    bytes_ += bytes;
  }

  // False if the limit has been reached.
  bool measure(std::size_t held) {
    const std::size_t growth_per_row = (held - std::min(held, held_)) / std::max<size_t>(rows_, 1);
    // Rows may start to cost more at any time, so the allowance grows slowly and stays modest.
    const std::size_t most = std::min({2 * allowed_ + 1, limit_ / 4096 + 1, kBatchRows});
    allowed_ = held >= limit_ ? 0 : std::clamp<size_t>(limit_ / 16 / (growth_per_row + 1), 1, most);
    held_ = held;
    rows_ = bytes_ = 0;
    return allowed_ > 0;
  }

 private:
  std::size_t limit_;
  std::size_t held_ = 0;
  std::size_t allowed_ = 0;
  std::size_t rows_ = 0;  // since the last measure
  std::size_t bytes_ = 0;
};

}  // namespace hw::engine
