#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/provenance/model/explanation_builder.hpp"
#include "runtime/provenance/tracker/parent_finder.hpp"
#include "runtime/provenance/tracker/stream_registry.hpp"

namespace hw::tracker {

// Finds the ancestors of one result, and copies them to Explanations. It marks no node, so any
// number of explainers can walk the same graph at once. The caller must hold the handles meanwhile.
class Explainer {
 public:
  Explainer(StreamRegistry& streams, const AncestryNode& result);
  // Makes up one result for several handles, as an export needs. Its parents are the first steps,
  // and each of those leads to one of the handles. They and the result are rows of `wrapper`.
  Explainer(StreamRegistry& streams, std::span<const Handle> handles, const Stream& wrapper);

  // Distinct, and in the order of their ids.
  std::span<AncestryNode* const> inputs() const { return inputs_; }
  // The tables and views of the ancestors, but not the wrapper, in the order of their indexes.
  std::vector<const Stream*> ancestor_streams() const;

  // Call it once. A feed needs no cells of inputs, as it has announced them.
  const Explanations& explain(bool with_input_cells);

 private:
  // The result, or a step. Its parents are the lists of the same index.
  struct Derived {
    const AncestryNode* node;  // NULL for a row of the wrapper
    std::uint32_t unplaced_children = 0;
    std::uint32_t position = 0;  // among the explanation's steps
  };

  struct InputEdge {
    InputId id;
    AncestryNode* node;
    std::uint32_t edge;  // its index in parent_inputs_.items
  };

  void add_parents(std::span<const Handle> parents);
  void search_from(std::size_t first);
  void sort_inputs();
  std::vector<std::uint32_t> children_first();

  StreamRegistry& streams_;
  const Stream* wrapper_ = nullptr;
  ParentFinder finder_;

  std::vector<Derived> derived_;  // the result, and then the steps in the order that they are met
  // The index in `derived_` of each step that may be met again.
  std::unordered_map<const AncestryNode*, std::size_t> shared_steps_;
  Lists<std::uint32_t> parent_steps_;   // indexes in `derived_`
  Lists<std::uint32_t> parent_inputs_;  // positions in `inputs_`, once those are sorted
  std::vector<InputEdge> input_edges_;
  std::vector<AncestryNode*> inputs_;

  ExplanationBuilder builder_;
};

}  // namespace hw::tracker
