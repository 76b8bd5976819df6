#include <algorithm>
#include <numeric>

#include "forward/wire/event_parts.hpp"
#include "runtime/base/text.hpp"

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
    if (type == Type::bytes || is_utf8(bytes)) return {.type = type, .bytes = bytes};
  }
  fail(Code::corrupt, "column {} of a result holds something other than {}", field.name,
       type_name(type));
}

template <class T>
Trace::Slice slice_since(std::size_t first, const std::vector<T>& all) {
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(all.size() - first)};
}

class TraceReader {
 public:
  TraceReader(const Streams& streams, Trace& trace) : streams_(streams), trace_(trace) {}

  void read(wire::Result::Reader from, std::size_t most_inputs) {
    trace_.clear();
    trace_.number = from.getNumber();
    read_edges(from.getInputs(), std::min(most_inputs, kMaxResultLinks));
    const auto steps = from.getSteps();
    step_count_ = steps.size();
    trace_.result = read_row(from.getRow(), 0);
    if (trace_.result.view->kind != StreamKind::output) {
      fail(Code::corrupt, "{} has a result, but is not an output", trace_.result.view->name);
    }
    for (unsigned i = 0; i < step_count_; ++i) trace_.steps.push_back(read_row(steps[i], i + 1));
    if (step_count_ == 0) {
      trace_.parent_inputs.resize(trace_.inputs.size());
      std::iota(trace_.parent_inputs.begin(), trace_.parent_inputs.end(), 0);
      trace_.result.parent_inputs = slice_since(0, trace_.parent_inputs);
    }
  }

 private:
  void read_edges(capnp::List<wire::Ids>::Reader lists, std::size_t most) {
    auto& inputs = trace_.inputs;
    for (const auto list : lists) {
      read_ids(list, streams_, most - inputs.size(), ids_);
      if (!inputs.empty() &&
          inputs.back() >= InputId{ids_.stream, ids_.partition, ids_.ranges[0].first}) {
        fail(Code::corrupt, "the inputs of a result do not ascend");
      }
      ids_.for_each([&](std::uint64_t number) {
        inputs.push_back({ids_.stream, ids_.partition, number});
      });
    }
  }

  // Parents lie at `first_step` or later, which rules out cycles.
  Trace::Derived read_row(wire::Derived::Reader from, std::uint32_t first_step) {
    Trace::Derived row{declared(streams_, from.getView()).get(), from.getTime()};
    const auto& fields = row.view->columns;
    const auto values = from.getValues();
    if (values.size() != fields.size()) {
      fail(Code::corrupt, "{} has {} columns, but a row of it has {}", row.view->name,
           fields.size(), values.size());
    }
    const std::size_t first_value = trace_.values.size();
    for (unsigned i = 0; i < fields.size(); ++i) {
      trace_.values.push_back(read_value(values[i], fields[i]));
    }
    row.values = slice_since(first_value, trace_.values);

    const std::size_t first_parent = trace_.parent_steps.size();
    for (const std::uint32_t step : from.getParentSteps()) {
      if (step < first_step || step >= step_count_ || links_left() == 0) {
        fail(Code::corrupt, "a row of {} names a parent step that cannot be one", row.view->name);
      }
      trace_.parent_steps.push_back(step);
      first_step = step + 1;
    }
    row.parent_steps = slice_since(first_parent, trace_.parent_steps);
    if (step_count_ > 0) row.parent_inputs = read_parent_inputs(from.getParentInputs());
    return row;
  }

  Trace::Slice read_parent_inputs(capnp::List<wire::Ids>::Reader lists) {
    const auto& inputs = trace_.inputs;
    const std::size_t first = trace_.parent_inputs.size();
    auto place = inputs.begin();
    for (const auto list : lists) {
      read_ids(list, streams_, std::min(links_left(), inputs.size()), ids_);
      ids_.for_each([&](std::uint64_t number) {
        const InputId id{ids_.stream, ids_.partition, number};
        if (place != inputs.end() && *place != id)
          place = std::lower_bound(place, inputs.end(), id);
        if (place == inputs.end() || *place != id) {
          fail(Code::corrupt, "a row names a parent that is not among its result's inputs");
        }
        trace_.parent_inputs.push_back(place++ - inputs.begin());
      });
    }
    return slice_since(first, trace_.parent_inputs);
  }

  std::size_t links_left() const {
    return kMaxResultLinks - trace_.parent_steps.size() - trace_.parent_inputs.size();
  }

  const Streams& streams_;
  Trace& trace_;
  std::uint32_t step_count_ = 0;
  Ids ids_;
};

}  // namespace

void read_trace(wire::Result::Reader from, const Streams& streams, std::size_t most_inputs,
                Trace& trace) {
  TraceReader(streams, trace).read(from, most_inputs);
}

}  // namespace hw
