#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "forward/wire/wire.hpp"
#include "runtime/provenance/model/explanations.hpp"

// Ids as version 1 has them.
namespace hw {

// first, first + stride, ...
struct StridedRange {
  std::uint64_t at(std::uint32_t index) const { return first + std::uint64_t{index} * stride; }

  std::uint64_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t stride = 1;
};

inline constexpr std::size_t kIdsWords = 3;  // an Ids, and the tag of its list of ranges
inline constexpr std::size_t kRangeWords = 2;

// Calls visit(range) with those that cover the ascending numbers from number_at(first) to
// number_at(end - 1).
template <class NumberAt, class Visit>
void for_each_strided(std::size_t first, std::size_t end, NumberAt&& number_at, Visit&& visit) {
  for (std::size_t stop = 0; first < end; first = stop) {
    const std::uint64_t start = number_at(first);
    stop = first + 1;
    std::uint64_t stride = stop < end ? number_at(stop) - start : 1;
    if (stride > std::numeric_limits<std::uint32_t>::max()) stride = 1;
    for (std::uint64_t next = start + stride; stop < end && number_at(stop) == next; ++stop) {
      next += stride;
    }
    visit(StridedRange{start, static_cast<std::uint32_t>(stop - first),
                       static_cast<std::uint32_t>(stride)});
  }
}

inline void write_ids(PartitionId partition, const std::vector<StridedRange>& ranges,
                      wire::Ids::Builder to) {
  to.setStream(partition.stream);
  to.setPartition(partition.partition);
  auto list = to.initRanges(ranges.size());
  for (unsigned i = 0; i < ranges.size(); ++i) {
    auto range = list[i];
    range.setFirst(ranges[i].first);
    range.setCount(ranges[i].count);
    range.setStride(ranges[i].stride);
  }
}

// Calls visit(number) for each of up to `most` untrusted ids of `table`.
template <class Visit>
void for_each_id(wire::Ids::Reader from, const Stream& table, std::size_t most, Visit&& visit) {
  std::uint64_t count = 0;
  std::uint64_t last = 0;
  for (const auto entry : from.getRanges()) {
    const StridedRange range{entry.getFirst(), entry.getCount(), entry.getStride()};
    if (range.count == 0 || range.stride == 0 || range.at(range.count - 1) < range.first ||
        (count > 0 && range.first <= last)) {
      fail(Code::corrupt, "some ids of {} do not ascend", table.name);
    }
    last = range.at(range.count - 1);
    count += range.count;
    if (count > most) {
      fail(Code::corrupt, "an event names more inputs of {} than the {} that it can", table.name,
           most);
    }
    for (std::uint32_t i = 0; i < range.count; ++i) visit(range.at(i));
  }
  if (count == 0) fail(Code::corrupt, "a list of ids of {} is empty", table.name);
}

}  // namespace hw
