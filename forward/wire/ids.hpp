#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace hw {

// first, first + stride, ...
struct IdRange {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t stride = 1;

  std::uint64_t at(std::uint32_t place) const { return first + std::uint64_t{place} * stride; }
};

// Inputs of one partition of one table, in ascending order.
struct Ids {
  std::uint32_t stream = 0;
  std::uint32_t partition = 0;
  std::vector<IdRange> ranges;
  std::uint64_t count = 0;

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const IdRange& range : ranges) {
      for (std::uint32_t i = 0; i < range.count; ++i) visit(range.at(i));
    }
  }
};

// Appends the ranges that cover the ascending numbers number_at(0) to number_at(count - 1).
template <class NumberAt>
void pack_ranges(std::size_t count, NumberAt&& number_at, std::vector<IdRange>& into) {
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    const std::uint64_t start = number_at(first);
    end = first + 1;
    std::uint64_t stride = end < count ? number_at(end) - start : 1;
    if (stride > std::numeric_limits<std::uint32_t>::max()) stride = 1;
    for (std::uint64_t next = start + stride; end < count && number_at(end) == next; ++end) {
      next += stride;
    }
    into.push_back(
        {start, static_cast<std::uint32_t>(end - first), static_cast<std::uint32_t>(stride)});
  }
}

}  // namespace hw
