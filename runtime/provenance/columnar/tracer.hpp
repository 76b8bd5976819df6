#pragma once

#include "runtime/provenance/columnar/ancestry.hpp"
#include "runtime/provenance/model/trace.hpp"

namespace hw::engine {

// Walks from stored rows to their ancestors, visiting each once and without recursion. What it
// gives is good until rows are next stored or released.
class Tracer {
 public:
  explicit Tracer(Ancestry& ancestry) : ancestry_(ancestry) {}

  // Fills in the steps, inputs and parents of a row whose parents are these.
  void trace(Refs parents, Trace& trace);
  // The same for a result, with the values and time that its view gave it.
  void trace_result(Ref ref, const Stream& view, const NewRows& results, std::size_t row,
                    Trace& trace);

  // Where the inputs of the last trace lie.
  std::span<const Place> inputs() const { return inputs_; }
  void add_input_rows(Trace& trace) const;

 private:
  struct Visit {
    Ref ref;
    std::uint32_t index;  // among the steps or the inputs
    std::uint32_t child;  // the last row that was found to have it as a parent
  };

  void add_parents(Refs parents, std::uint32_t child, Trace::Derived& row, Trace& trace);
  inline Visit& visit(Ref ref, Place place, Trace& trace);
  void put_in_order(Trace& trace);
  void merge_copies(Trace& trace);

  Ancestry& ancestry_;
  Buffer<Visit> visits_;
  Buffer<Refs> work_;
  std::vector<Place> steps_;
  std::vector<Place> inputs_;
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> new_index_;
};

}  // namespace hw::engine
