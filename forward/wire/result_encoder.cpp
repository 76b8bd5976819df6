#include "forward/wire/result_encoder.hpp"

namespace hw {
namespace {

void write_value(const Value& value, wire::Value::Builder to) {
  switch (value.type) {
    case Type::null:
      return;
    case Type::boolean:
      return to.setBoolean(value.integer != 0);
    case Type::bigint:
    case Type::timestamp:
      return to.setInteger(value.integer);
    case Type::real:
      return to.setDouble(value.real);
    case Type::text:
    case Type::bytes:
      return to.setBytes(data_of(value.bytes));
  }
}

std::size_t row_words(const Trace& trace, const Trace::Derived& row) {
  std::size_t words = 12 + row.parent_steps.count / 2;
  for (const Value& value : row.values.of(trace.values)) {
    words += has_offsets(value.type) ? 5 + value.bytes.size() / 8 : 3;
  }
  return words;
}

Trace::Slice slice_from(std::size_t first, std::size_t end) {
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end - first)};
}

}  // namespace

void write_ids(std::uint32_t stream, std::uint32_t partition, std::span<const IdRange> ranges,
               wire::Ids::Builder ids) {
  ids.setStream(stream);
  ids.setPartition(partition);
  auto list = ids.initRanges(ranges.size());
  for (unsigned i = 0; i < ranges.size(); ++i) {
    auto range = list[i];
    range.setFirst(ranges[i].first);
    range.setCount(ranges[i].count);
    range.setStride(ranges[i].stride);
  }
}

template <class IdAt>
void ResultEncoder::pack(std::size_t count, IdAt&& id_at) {
  const std::size_t first_group = groups_.size();
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    const InputId& head = id_at(first);
    const auto in_group = [&](std::size_t place) {
      return id_at(place).stream == head.stream && id_at(place).partition == head.partition;
    };
    end = in_group(count - 1) ? count : first + 1;
    while (end < count && in_group(end)) ++end;
    const std::size_t first_range = ranges_.size();
    pack_ranges(
        end - first, [&](std::size_t i) { return id_at(first + i).number; }, ranges_);
    groups_.push_back({head.stream, head.partition, slice_from(first_range, ranges_.size())});
  }
  lists_.push_back(slice_from(first_group, groups_.size()));
}

std::size_t ResultEncoder::prepare(const Trace& trace) {
  const std::size_t links =
      std::max(trace.inputs.size(), trace.parent_steps.size() + trace.parent_inputs.size());
  if (links > kMaxResultLinks) {
    fail(Code::limit, "{}:{} has {} links to ancestors, but a feed carries at most {} for a result",
         trace.result.view->name, trace.number, links, kMaxResultLinks);
  }
  ranges_.clear();
  groups_.clear();
  lists_.clear();
  pack(trace.inputs.size(), [&](std::size_t i) -> const InputId& { return trace.inputs[i]; });
  std::size_t words = 10 + row_words(trace, trace.result);
  if (!trace.steps.empty()) {
    const auto pack_parents = [&](const Trace::Derived& row) {
      const auto places = row.parent_inputs.of(trace.parent_inputs);
      pack(places.size(), [&](std::size_t i) -> const InputId& { return trace.inputs[places[i]]; });
    };
    pack_parents(trace.result);
    for (const auto& step : trace.steps) {
      pack_parents(step);
      words += row_words(trace, step);
    }
  }
  return words + 4 * groups_.size() + 2 * ranges_.size();
}

void ResultEncoder::write(const Trace& trace, wire::Result::Builder result) const {
  result.setNumber(trace.number);
  write_groups(lists_[0], result.initInputs(lists_[0].count));
  auto row = result.initRow();
  write_row(trace, trace.result, row);
  if (trace.steps.empty()) return;

  const auto write_parents = [&](Trace::Slice groups, wire::Derived::Builder to) {
    if (groups.count > 0) write_groups(groups, to.initParentInputs(groups.count));
  };
  write_parents(lists_[1], row);
  auto steps = result.initSteps(trace.steps.size());
  for (unsigned i = 0; i < trace.steps.size(); ++i) {
    write_row(trace, trace.steps[i], steps[i]);
    write_parents(lists_[2 + i], steps[i]);
  }
}

void ResultEncoder::write_row(const Trace& trace, const Trace::Derived& row,
                              wire::Derived::Builder to) const {
  to.setView(row.view->index);
  to.setTime(row.time);
  auto values = to.initValues(row.values.count);
  for (unsigned i = 0; i < row.values.count; ++i) {
    write_value(trace.values[row.values.first + i], values[i]);
  }
  const auto steps = row.parent_steps.of(trace.parent_steps);
  if (!steps.empty()) to.setParentSteps(kj::arrayPtr(steps.data(), steps.size()));
}

void ResultEncoder::write_groups(Trace::Slice groups, capnp::List<wire::Ids>::Builder to) const {
  unsigned place = 0;
  for (const Group& group : groups.of(groups_)) {
    write_ids(group.stream, group.partition, group.ranges.of(ranges_), to[place++]);
  }
}

}  // namespace hw
