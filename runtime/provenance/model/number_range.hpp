#pragma once

#include <cstdint>
#include <span>

#include "runtime/base/buffer.hpp"

namespace hw {

// The consecutive input numbers first, first + 1, ... of one partition. It is never empty.
struct NumberRange {
  std::uint64_t first;
  std::uint64_t count;
};

// They ascend, and do not overlap.
using NumberRanges = std::span<const NumberRange>;

// Adds `more` at the end, as part of the last range if it follows on from that.
inline void append_range(Buffer<NumberRange>& ranges, NumberRange more) {
  if (!ranges.empty() && ranges.back().first + ranges.back().count == more.first) {
    ranges.back().count += more.count;
  } else {
    ranges.push_back(more);
  }
}

// The numbers of some rows: listed, or else counting up from `first`.
struct RowNumbers {
  const std::uint64_t* listed = nullptr;
  std::uint64_t first = 0;

  std::uint64_t operator[](std::size_t row) const {
    return listed != nullptr ? listed[row] : first + row;
  }
};

}  // namespace hw
