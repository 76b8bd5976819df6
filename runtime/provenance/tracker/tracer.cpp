#include "runtime/provenance/tracker/tracer.hpp"

#include <algorithm>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/provenance/tracker/cells.hpp"

namespace hw::tracker {
namespace {

std::uint32_t narrow(std::size_t count) {
  if (count >= std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "an explanation has fewer than 2^32 rows, edges and cells");
  }
  return static_cast<std::uint32_t>(count);
}

Trace::Slice slice(std::size_t first, std::size_t end) {
  return {narrow(first), narrow(end) - narrow(first)};
}

Trace::Slice sorted_and_distinct(Trace::Slice part, std::vector<std::uint32_t>& all) {
  const auto first = all.begin() + part.first;
  std::sort(first, first + part.count);
  return {part.first, narrow(std::unique(first, first + part.count) - first)};
}

}  // namespace

void Tracer::trace(const Node& result) {
  trace_.number = result.number;
  found_.push_back({&result});
  complete(0);
}

void Tracer::trace_all(std::span<const Handle> handles, const Stream& wrapper) {
  wrapper_ = &wrapper;
  trace_.number = 1;
  found_.push_back({.node = nullptr, .parent_steps = slice(0, handles.size())});
  for (std::size_t row = 1; row <= handles.size(); ++row) {
    found_.push_back({.node = nullptr, .children = 1});
    trace_.parent_steps.push_back(narrow(row));
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    find_parents(i + 1, handles.subspan(i, handles[i] != 0 ? 1 : 0));
  }
  complete(handles.size() + 1);
}

void Tracer::complete(std::size_t first_row) {
  for (std::size_t row = first_row; row < found_.size(); ++row) {
    find_parents(row, found_[row].node->parents());
  }
  number_inputs();
  order_steps();
}

void Tracer::find_parents(std::size_t row, std::span<const Handle> parents) {
  const std::size_t first_step = trace_.parent_steps.size();
  const std::size_t first_input = input_edges_.size();
  links_.look_through(parents, [&](Node& node, bool may_recur) {
    if (node.is_input()) {
      input_edges_.push_back({catalog_.id_of(node), &node, narrow(input_edges_.size())});
      return;
    }
    std::size_t step = found_.size();
    if (may_recur) step = steps_.try_emplace(&node, step).first->second;
    if (step == found_.size()) found_.push_back({&node});
    ++found_[step].children;
    trace_.parent_steps.push_back(narrow(step));
  });
  found_[row].parent_steps = slice(first_step, trace_.parent_steps.size());
  found_[row].parent_inputs = slice(first_input, input_edges_.size());
}

void Tracer::number_inputs() {
  if (!std::ranges::is_sorted(input_edges_, {}, &InputEdge::id)) {
    std::ranges::sort(input_edges_, {}, &InputEdge::id);
  }
  trace_.parent_inputs.resize(input_edges_.size());
  for (const InputEdge& input : input_edges_) {
    if (trace_.inputs.empty() || trace_.inputs.back() != input.id) {
      trace_.inputs.push_back(input.id);
      input_nodes_.push_back(input.node);
    } else if (input.node != input_nodes_.back()) {
      // An input that was exported and came back has two nodes.
      const Stream& table = *catalog_.source_of(*input.node).stream;
      std::vector<Value> row;
      read_cells(*input.node, table, row);
      if (!same_cells(*input_nodes_.back(), table, row)) {
        fail(Code::invalid_argument, "two different inputs have the id {}",
             catalog_.name_of(input.id));
      }
    }
    trace_.parent_inputs[input.edge] = narrow(trace_.inputs.size() - 1);
  }
  input_edges_ = std::vector<InputEdge>();
}

// A step takes its place once all of its children have theirs.
void Tracer::order_steps() {
  std::vector<std::uint32_t> order{0};
  order.reserve(found_.size());
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::uint32_t parent : found_[order[next]].parent_steps.of(trace_.parent_steps)) {
      if (--found_[parent].children != 0) continue;
      found_[parent].place = narrow(order.size() - 1);
      order.push_back(parent);
    }
  }
  for (std::uint32_t& parent : trace_.parent_steps) parent = found_[parent].place;

  trace_.result = describe(found_[0]);
  trace_.steps.reserve(order.size() - 1);
  for (const std::uint32_t row : std::span(order).subspan(1)) {
    trace_.steps.push_back(describe(found_[row]));
  }
}

Trace::Derived Tracer::describe(const Found& row) {
  const std::size_t first = trace_.values.size();
  const Stream* view = row.node != nullptr ? catalog_.source_of(*row.node).stream : wrapper_;
  if (row.node != nullptr) read_cells(*row.node, *view, trace_.values);
  return {view, row.node != nullptr ? row.node->step_time() : 0, slice(first, trace_.values.size()),
          sorted_and_distinct(row.parent_steps, trace_.parent_steps),
          sorted_and_distinct(row.parent_inputs, trace_.parent_inputs)};
}

void Tracer::add_input_rows() {
  trace_.input_rows.reserve(input_nodes_.size());
  for (const Node* node : input_nodes_) {
    const Stream& table = *catalog_.source_of(*node).stream;
    const std::size_t first = trace_.values.size();
    read_cells(*node, table, trace_.values);
    trace_.input_rows.push_back(
        {&table, input_time(*node, table), slice(first, trace_.values.size())});
  }
}

}  // namespace hw::tracker
