#pragma once

#include "runtime/provenance/columnar/cell_gatherer.hpp"
#include "runtime/provenance/columnar/citations.hpp"

namespace hw::engine {

// Writes the inputs of an Explanations, result by result: distinct, and in the order of their ids.
class InputLister {
 public:
  // Inputs are noted in `citations` or, without those, have their cells copied.
  InputLister(Ancestry& ancestry, Citations* citations)
      : ancestry_(ancestry), citations_(citations) {}

  void begin(Explanations& into);
  void end();
  std::size_t text_bytes() const { return cells_.text_bytes; }

  // Lists a result whose parents are all inputs. Otherwise it lists nothing, and returns false.
  bool add_result(Refs parents);

  // The same for a group of a membership whose inputs have been cited already.
  void add_result(const Membership::Numbers& numbers, std::uint32_t group);
  // Or edge by edge, in any order and with repeats. Returns the edge's position in its result.
  std::uint32_t add_edge(Ref ref, RowLocation at);
  // Gives the position that each edge's input has come to have. Empty if that is the edge's own.
  Selection end_result();

 private:
  std::size_t first_edge() const { return out_->inputs.start(out_->inputs.ends.size()); }
  bool add_numbers(Refs parents);
  std::uint32_t partition_index(Store& store);
  bool order_close_numbers(std::span<const std::uint64_t> numbers);
  void sort_edges();

  Ancestry& ancestry_;
  Citations* citations_;
  Explanations* out_ = nullptr;
  CellGatherer cells_;
  Buffer<Ref> refs_;  // of the result's edges, if their cells are wanted
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> positions_;
};

}  // namespace hw::engine
