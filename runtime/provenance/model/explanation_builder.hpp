#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/provenance/model/explanations.hpp"

namespace hw {

// Makes the Explanations of one result out of single rows. It copies cells, and borrows streams.
class ExplanationBuilder {
 public:
  using Row = std::span<const Value>;

  ExplanationBuilder() = default;
  ExplanationBuilder(const ExplanationBuilder&) = delete;
  ExplanationBuilder& operator=(const ExplanationBuilder&) = delete;

  // Drops the last explanation.
  void begin(const Stream& view, std::uint64_t number, Time time, Row cells);

  // Inputs come in the order of their ids. Give the cells of all of them, or of none.
  void add_input(const Stream& table, std::uint32_t partition, std::uint64_t number);
  void add_input_cells(const Stream& table, Row cells);
  // Steps come before their parents.
  void add_step(const Stream& view, Time time, Row cells);
  // Once for the result, and then once for each step. Both lists hold positions.
  void add_parents(Selection steps, Selection inputs);

  // Good until the next `begin`.
  const Explanations& finish();

 private:
  void add_cells(std::vector<Explanations::Cells>& list, const Stream& stream, Row cells);

  Explanations built_;
  std::uint64_t number_ = 0;
  Time time_ = kNoTime;
  std::optional<Columns> result_;
  // By stream: where in `input_cells` or `step_cells` it was last. It may be stale.
  Buffer<std::uint32_t> cells_of_;
};

}  // namespace hw
