#pragma once

#include "runtime/state/groups.hpp"
#include "runtime/state/pattern_registers.hpp"

namespace hw::engine {

// Collects matches, and makes the columns that their MEASURES read and their lists of parents.
class PatternMeasures {
 public:
  PatternMeasures(const plan::Match& plan, std::span<const Type> input_types);

  std::size_t size() const { return times_.size(); }
  Refs parents_of(std::uint32_t match) const { return parents_.of(match); }

  // For the match at the partition's `start`. `variables` has that of each of its rows.
  void add(const PatternRows& rows, Selection variables, Time time);
  // The columns that plan::Match::transform reads. `cells` are those of all the rows.
  Views finish(Views cells, Failures& failures);
  const Time* times() const { return times_.data(); }
  void clear();

 private:
  void add_parents(const PatternRows& rows, Selection variables);
  void add_aggregates(const PatternRows& rows, Selection variables);

  const plan::Match& plan_;
  PatternRegisters measured_;
  PatternRegisters tested_;  // for the rows that the conditions have read
  std::vector<std::int64_t> words_;
  Buffer<std::int64_t> earlier_rows_;  // that PREV has read for the match in hand

  // By match.
  Buffer<Time> times_;
  Buffer<std::uint32_t> first_places_;
  std::vector<Buffer<std::uint32_t>> places_;  // for each term
  std::vector<Groups> aggregates_;
  Lists<Ref> parents_;
  Columns columns_;
};

}  // namespace hw::engine
