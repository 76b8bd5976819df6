#include "forward/packing/ids.hpp"

namespace hw {
namespace {

std::uint64_t last_of(const NumberRange& range) { return range.first + (range.count - 1); }

}  // namespace

void Ids::append(std::uint64_t number) {
  if (count++ > 0 && last() + 1 == number) {
    ++ranges.back().count;
  } else {
    ranges.push_back({number, 1});
  }
}

std::size_t Ids::range_of(std::uint64_t number) const {
  const auto range = std::ranges::lower_bound(ranges, number, {}, last_of);
  return range != ranges.end() && range->first <= number ? range - ranges.begin() : ranges.size();
}

void pack_span(const IdSpan& span, ArrayWriter& to) {
  to.put_varint(span.partition.stream);
  to.put_varint(span.partition.partition);
  to.put_varint(span.first);
  to.put_varint(span.last - span.first);
}

IdSpan unpack_span(ArrayReader& from) {
  IdSpan span{{from.get_count(kMaxStreams - 1), from.get_count()}, from.get_varint()};
  span.last = span.first + from.get_varint();
  if (span.last < span.first) fail_malformed("ids that do not ascend");
  return span;
}

void pack_ids(PartitionId partition, NumberRanges numbers, ArrayWriter& to) {
  pack_span({partition, numbers.front().first, last_of(numbers.back())}, to);
  to.put_varint(numbers.size());
  if (numbers.size() == 1) return;
  to.put_blocks(numbers.size(), [&](std::size_t first, std::size_t size, std::uint64_t* into) {
    for (std::size_t i = 0; i < size; ++i) into[i] = numbers[first + i].count;
  });
  to.put_blocks(numbers.size() - 1, [&](std::size_t first, std::size_t size, std::uint64_t* into) {
    for (std::size_t i = 0; i < size; ++i) {
      into[i] = numbers[first + i + 1].first - last_of(numbers[first + i]);
    }
  });
}

void unpack_ids(ArrayReader& from, Ids& into) {
  const IdSpan span = unpack_span(from);
  const std::size_t ranges = from.get_count(kMaxEventIds);
  if (ranges == 0) fail_malformed("an empty list of ids");
  Buffer<std::uint64_t> counts;
  Buffer<std::uint64_t> gaps;
  if (ranges == 1) {
    counts.push_back(span.last - span.first + 1);
  } else {
    from.get(counts, ranges);
    from.get(gaps, ranges - 1);
  }
  into.partition = span.partition;
  into.ranges.resize(ranges);
  into.count = 0;
  std::uint64_t last = 0;
  for (std::size_t i = 0; i < ranges; ++i) {
    const NumberRange range{i == 0 ? span.first : last + gaps[i - 1], counts[i]};
    if (range.count == 0 || range.count > kMaxEventIds - into.count) {
      fail_malformed("more ids than one event can have");
    }
    if ((i > 0 && range.first <= last) || last_of(range) < range.first) {
      fail_malformed("ids that do not ascend");
    }
    last = last_of(range);
    into.ranges[i] = range;
    into.count += range.count;
  }
  if (last != span.last) fail_malformed("ids that do not match their span");
}

}  // namespace hw
