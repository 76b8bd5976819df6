#pragma once

#include "runtime/provenance/columnar/input_lister.hpp"

namespace hw::engine {

std::size_t bytes_held(const Explanations& all);

// Walks from results to their ancestors, without recursion, and writes them down as columns.
class Explainer {
 public:
  // For a feed, inputs are noted in `citations`. Without those, their cells are copied.
  Explainer(Ancestry& ancestry, Citations* citations)
      : ancestry_(ancestry), inputs_(ancestry, citations) {}

  // `into` has its view, and `rows` are its results' stored rows. This sets its size, and stops
  // early once it has `enough` ancestors.
  void explain(Refs rows, std::size_t enough, Explanations& into);

  // Called now and then during a large explanation, with the bytes that it has taken so far.
  std::function<void(std::size_t)> on_growth;

 private:
  // A step or link that the walk has come to.
  struct Visit {
    Ref ref;
    std::uint32_t child;  // the last row that was found to have it as a parent
  };

  std::size_t weight() const;
  void add_result_without_steps(std::size_t result);
  void add_result_with_steps(Refs parents);
  void add_parents(Refs parents, std::uint32_t child);
  std::uint32_t visit(Buffer<Visit>& visits, Ref ref, RowLocation at);
  void order_steps(std::size_t first_list);
  void write_steps();
  void report_growth(std::size_t steps_done) const;

  Ancestry& ancestry_;
  InputLister inputs_;
  CellGatherer step_cells_;
  Explanations* out_ = nullptr;
  Buffer<Visit> steps_;  // of the result in hand
  Buffer<Visit> links_;
  Buffer<Ref> unexpanded_;  // links
};

}  // namespace hw::engine
