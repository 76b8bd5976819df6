#pragma once

#include <cstdint>
#include <vector>

#include "forward/packing/packed_arrays.hpp"
#include "runtime/provenance/model/explanations.hpp"
#include "runtime/provenance/model/number_range.hpp"

namespace hw {

inline constexpr std::size_t kMaxEventIds = 4096;  // in one `inputs` or `expired` event

// Inputs of one partition of one table, in ascending order.
struct Ids {
  PartitionId partition;
  std::vector<NumberRange> ranges;
  std::uint64_t count = 0;

  // Adds a number that is greater than the last.
  void append(std::uint64_t number);
  std::uint64_t last() const { return ranges.back().first + (ranges.back().count - 1); }
  // The position of the range that has this number, or else ranges.size().
  std::size_t range_of(std::uint64_t number) const;

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const NumberRange& range : ranges) {
      for (std::uint64_t i = 0; i < range.count; ++i) {
        visit(InputId{partition.stream, partition.partition, range.first + i});
      }
    }
  }
};

// The least and the greatest of some ids. Packed events begin with these, for an index to read.
struct IdSpan {
  PartitionId partition;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

void pack_span(const IdSpan& span, ArrayWriter& to);
IdSpan unpack_span(ArrayReader& from);

// They begin with their span. There are from 1 to kMaxEventIds.
void pack_ids(PartitionId partition, NumberRanges numbers, ArrayWriter& to);
void unpack_ids(ArrayReader& from, Ids& into);

}  // namespace hw
