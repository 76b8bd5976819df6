#include "runtime/provenance/tracker/explainer.hpp"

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

Selection sorted_and_distinct(Lists<std::uint32_t>& lists, std::size_t list) {
  std::uint32_t* const first = lists.items.data() + lists.start(list);
  std::uint32_t* const end = lists.items.data() + lists.ends[list];
  std::sort(first, end);
  return {first, std::unique(first, end)};
}

}  // namespace

Explainer::Explainer(StreamRegistry& streams, const AncestryNode& result) : streams_(streams) {
  derived_.push_back({&result});
  search_from(0);
}

Explainer::Explainer(StreamRegistry& streams, std::span<const Handle> handles,
                     const Stream& wrapper)
    : streams_(streams), wrapper_(&wrapper) {
  derived_.push_back({nullptr});
  for (std::size_t index = 1; index <= handles.size(); ++index) {
    derived_.push_back({.node = nullptr, .unplaced_children = 1});
    parent_steps_.items.push_back(narrow(index));
  }
  add_parents({});
  for (const Handle& handle : handles) add_parents({&handle, handle != 0 ? 1U : 0U});
  search_from(handles.size() + 1);
}

void Explainer::search_from(std::size_t first) {
  for (std::size_t index = first; index < derived_.size(); ++index) {
    add_parents(derived_[index].node->parents());
  }
  sort_inputs();
}

// Ends the next list of parents, and adds the steps that are new to `derived_`.
void Explainer::add_parents(std::span<const Handle> parents) {
  finder_.for_each_visible(parents, [&](AncestryNode& node, bool may_recur) {
    if (node.is_input()) {
      input_edges_.push_back({streams_.id_of(node), &node, narrow(input_edges_.size())});
      return;
    }
    std::size_t step = derived_.size();
    if (may_recur) step = shared_steps_.try_emplace(&node, step).first->second;
    if (step == derived_.size()) derived_.push_back({&node});
    ++derived_[step].unplaced_children;
    parent_steps_.items.push_back(narrow(step));
  });
  parent_steps_.ends.push_back(narrow(parent_steps_.items.size()));
  parent_inputs_.ends.push_back(narrow(input_edges_.size()));
}

void Explainer::sort_inputs() {
  const auto by_id = [](const InputEdge& a, const InputEdge& b) { return a.id < b.id; };
  if (!std::is_sorted(input_edges_.begin(), input_edges_.end(), by_id)) {
    std::sort(input_edges_.begin(), input_edges_.end(), by_id);
  }
  parent_inputs_.items.resize(input_edges_.size());
  const InputId* last = nullptr;
  for (const InputEdge& input : input_edges_) {
    if (last == nullptr || *last != input.id) {
      last = &input.id;
      inputs_.push_back(input.node);
    } else if (input.node != inputs_.back()) {
      // An input that was exported and came back has two nodes.
      const Stream& table = *streams_.partition_of(*input.node).stream;
      std::vector<Value> row;
      read_cells(*input.node, table, row);
      if (!same_cells(*inputs_.back(), table, row)) {
        fail(Code::invalid_argument, "two different inputs have the id {}",
             input_name(table, input.id.partition, input.id.number));
      }
    }
    parent_inputs_.items[input.edge] = inputs_.size() - 1;
  }
  input_edges_ = std::vector<InputEdge>();
}

std::vector<const Stream*> Explainer::ancestor_streams() const {
  std::vector<const Stream*> streams;
  const auto add = [&](const AncestryNode& node) {
    const Stream* stream = streams_.partition_of(node).stream;
    if (stream->index >= streams.size()) streams.resize(stream->index + 1);
    streams[stream->index] = stream;
  };
  for (const AncestryNode* input : inputs_) add(*input);
  for (const Derived& step : std::span(derived_).subspan(1)) {
    if (step.node != nullptr) add(*step.node);
  }
  std::erase(streams, nullptr);
  return streams;
}

// A topological sort, which sets each step's position. Returns indexes in `derived_`.
std::vector<std::uint32_t> Explainer::children_first() {
  std::vector<std::uint32_t> order{0};
  order.reserve(derived_.size());
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::uint32_t parent : parent_steps_.of(order[next])) {
      if (--derived_[parent].unplaced_children != 0) continue;
      derived_[parent].position = order.size() - 1;
      order.push_back(parent);
    }
  }
  return order;
}

const Explanations& Explainer::explain(bool with_input_cells) {
  const std::vector<std::uint32_t> order = children_first();
  for (std::uint32_t& parent : parent_steps_.items) parent = derived_[parent].position;

  std::vector<Value> row;
  for (const std::uint32_t index : order) {
    const AncestryNode* node = derived_[index].node;
    const Stream& view = node != nullptr ? *streams_.partition_of(*node).stream : *wrapper_;
    const Time time = node != nullptr ? node->step_time() : 0;
    row.clear();
    if (node != nullptr) read_cells(*node, view, row);
    if (index == 0) {
      builder_.begin(view, node != nullptr ? node->number : 1, time, row);
    } else {
      builder_.add_step(view, time, row);
    }
    if (order.size() == 1) break;  // without steps, the parents need no list
    builder_.add_parents(sorted_and_distinct(parent_steps_, index),
                         sorted_and_distinct(parent_inputs_, index));
  }
  for (const AncestryNode* input : inputs_) {
    const StreamPartition& table = streams_.partition_of(*input);
    builder_.add_input(*table.stream, table.partition, input->number);
    if (!with_input_cells) continue;
    read_cells(*input, *table.stream, row);
    builder_.add_input_cells(*table.stream, row);
  }
  return builder_.finish();
}

}  // namespace hw::tracker
