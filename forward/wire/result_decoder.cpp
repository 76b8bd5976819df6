#include <algorithm>

#include "forward/packing/packed_columns.hpp"
#include "forward/wire/event_parts.hpp"
#include "forward/wire/strides.hpp"
#include "runtime/base/text.hpp"
#include "runtime/columns/validation.hpp"

namespace hw {
namespace {

Value read_value(wire::Value::Reader from, const Field& field) {
  const Type type = field.type;
  if (from.isNull()) return {};
  if (from.isBoolean() && type == Type::boolean) return {type, from.getBoolean() ? 1 : 0};
  if (from.isDouble() && type == Type::real) return {.type = type, .real = from.getDouble()};
  if (from.isInteger() && (type == Type::bigint || type == Type::timestamp)) {
    return {type, from.getInteger()};
  }
  if (from.isBytes() && has_offsets(type)) {
    const std::string_view bytes = view_of(from.getBytes());
    if (is_well_formed(type, bytes)) return {.type = type, .bytes = bytes};
  }
  fail(Code::corrupt, "column {} of a result holds something other than {}", field.name,
       type_name(type));
}

void read_row(wire::Derived::Reader from, const Stream& view, Columns& into) {
  const auto values = from.getValues();
  if (values.size() != view.columns.size()) {
    fail(Code::corrupt, "{} has {} columns, but a row of it has {}", view.name, view.columns.size(),
         values.size());
  }
  for (unsigned i = 0; i < values.size(); ++i) {
    into[i].append(read_value(values[i], view.columns[i]));
  }
}

const Stream& declared_view(const Streams& streams, std::uint32_t index) {
  const Stream& view = *declared(streams, index);
  if (view.kind == StreamKind::table) fail(Code::corrupt, "{} is not a view", view.name);
  return view;
}

// Reads one result of version 1.
class ResultReader {
 public:
  ResultReader(const Streams& streams, ResultBatch& into) : streams_(streams), all_(into) {}

  void read(wire::Result::Reader from, std::size_t most_inputs, Detail detail) {
    const auto row = from.getRow();
    all_.begin(declared_view(streams_, row.getView()));
    all_.own_numbers.push_back(from.getNumber());
    all_.own_times.push_back(row.getTime());
    read_row(row, *all_.view, *all_.own_cells);
    all_.finish();
    if (detail == Detail::rows) return;

    read_edges(from.getInputs(), std::min(most_inputs, kMaxResultLinks));
    const auto steps = from.getSteps();
    step_count_ = steps.size();
    read_parent_steps(row, 0);
    if (step_count_ == 0) return all_.parent_steps.clear();
    read_parent_inputs(row);
    for (const auto step : steps) {
      const Stream& view = declared_view(streams_, step.getView());
      all_.steps.items.push_back(view.index);
      all_.step_times.push_back(step.getTime());
      read_row(step, view, all_.cells_of_steps(view));
      read_parent_steps(step, all_.steps.items.size());
      read_parent_inputs(step);
    }
    all_.steps.end_list();
  }

 private:
  void read_edges(capnp::List<wire::Ids>::Reader lists, std::size_t most) {
    Buffer<std::uint64_t>& numbers = all_.inputs.items;
    for (const auto list : lists) {
      const PartitionId id{list.getStream(), list.getPartition()};
      const std::size_t first = numbers.size();
      for_each_id(list, *declared_table(streams_, id.stream), most - first,
                  [&](std::uint64_t number) { numbers.push_back(number); });
      if (first > 0 &&
          std::pair(all_.partitions.back(), numbers[first - 1]) >= std::pair(id, numbers[first])) {
        fail(Code::corrupt, "the inputs of a result do not ascend");
      }
      if (first == 0 || all_.partitions.back() != id) {
        all_.partitions.push_back(id);
        starts_.push_back(first);
      }
    }
    starts_.push_back(numbers.size());
    for (std::size_t i = 0; all_.partitions.size() > 1 && i < all_.partitions.size(); ++i) {
      all_.input_partitions.resize(starts_[i + 1], i);
    }
    all_.inputs.end_list();
  }

  // Parents lie at `least` or later, which rules out cycles.
  void read_parent_steps(wire::Derived::Reader child, std::size_t least) {
    for (const std::uint32_t step : child.getParentSteps()) {
      if (step < least || step >= step_count_ || links_left() == 0) {
        fail(Code::corrupt, "a row of a result names a parent step that cannot be one");
      }
      all_.parent_steps.items.push_back(step);
      least = step + 1;
    }
    all_.parent_steps.end_list();
  }

  void read_parent_inputs(wire::Derived::Reader child) {
    const std::uint64_t* numbers = all_.inputs.items.data();
    const std::uint64_t* next = numbers;
    for (const auto list : child.getParentInputs()) {
      const PartitionId id{list.getStream(), list.getPartition()};
      const auto known = std::ranges::lower_bound(all_.partitions, id);
      if (known == all_.partitions.end() || *known != id) fail_as_no_input();
      const std::uint32_t* start = &starts_[known - all_.partitions.begin()];
      const std::uint64_t* end = numbers + start[1];
      next = std::max(next, numbers + start[0]);
      const std::size_t most = std::min(links_left(), all_.inputs.items.size());
      for_each_id(list, *streams_[id.stream], most, [&](std::uint64_t number) {
        if (next < end && *next != number) next = std::lower_bound(next, end, number);
        if (next >= end || *next != number) fail_as_no_input();
        all_.parent_inputs.items.push_back(next++ - numbers);
      });
    }
    all_.parent_inputs.end_list();
  }

  [[noreturn]] static void fail_as_no_input() {
    fail(Code::corrupt, "a row names a parent that is not among its result's inputs");
  }

  std::size_t links_left() const {
    return kMaxResultLinks - all_.parent_steps.items.size() - all_.parent_inputs.items.size();
  }

  const Streams& streams_;
  ResultBatch& all_;
  std::uint32_t step_count_ = 0;
  Buffer<std::uint32_t> starts_;  // of each partition's edges, and then their end
};

}  // namespace

void read_results(const WireEvent& event, const Streams& streams, std::size_t most_inputs,
                  Detail detail, ResultBatch& into) {
  if (event.packed) {
    const auto find_view = [&](std::uint32_t index, std::span<const Type> types) -> const Stream& {
      const Stream& view = declared_view(streams, index);
      check_types(types, view);
      return view;
    };
    unpack_results(*event.packed, find_view, detail, into);
    for (const PartitionId& partition : into.partitions) declared_table(streams, partition.stream);
  } else {
    ResultReader(streams, into).read(event.plain.getResult(), most_inputs, detail);
  }
  if (into.view->kind != StreamKind::output) {
    fail(Code::corrupt, "{} has a result, but is not an output", into.view->name);
  }
}

}  // namespace hw
