#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/provenance/model/trace.hpp"
#include "runtime/provenance/tracker/catalog.hpp"
#include "runtime/provenance/tracker/link_walker.hpp"
#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

// Lays one result's ancestry flat. It marks no node, so any number of tracers can walk the same
// graph at once. The trace borrows from the nodes: hold their handles while it is in use.
class Tracer {
 public:
  explicit Tracer(Catalog& catalog) : catalog_(catalog) {}

  void trace(const Node& result);
  // Makes up a result of `wrapper`. Its parents are the first steps, also of `wrapper`, and each of
  // those leads to one of the handles.
  void trace_all(std::span<const Handle> handles, const Stream& wrapper);
  void add_input_rows();

  const Trace& get() const { return trace_; }
  // Beside Trace::inputs.
  std::span<Node* const> input_nodes() const { return input_nodes_; }

 private:
  // The result, then the steps in the order that they are met.
  struct Found {
    const Node* node;  // NULL for a wrapper
    Trace::Slice parent_steps{};
    Trace::Slice parent_inputs{};
    std::uint32_t children = 0;
    std::uint32_t place = 0;
  };

  struct InputEdge {
    InputId id;
    Node* node;
    std::uint32_t edge;  // its place in Trace::parent_inputs
  };

  void find_parents(std::size_t row, std::span<const Handle> parents);
  void complete(std::size_t first_row);
  void number_inputs();
  void order_steps();
  Trace::Derived describe(const Found& row);

  Catalog& catalog_;
  const Stream* wrapper_ = nullptr;
  Trace trace_;
  std::vector<Found> found_;
  std::vector<InputEdge> input_edges_;
  std::vector<Node*> input_nodes_;
  LinkWalker links_;
  std::unordered_map<const Node*, std::size_t>
      steps_;  // the place in `found_` of any that may recur
};

}  // namespace hw::tracker
