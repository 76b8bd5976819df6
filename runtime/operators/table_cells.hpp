#pragma once

#include "runtime/plan/plan.hpp"

namespace hw::engine {

// Turns the cells that a table is given into those of its stream: it spells decimals canonically,
// and computes the generated columns.
class TableCells {
 public:
  TableCells(const Stream& stream, plan::Table& plan);

  // The stream without its generated columns, which is what a caller pushes.
  const Stream& given() const { return given_; }
  // Whether `complete` may give other cells than it was given.
  bool changes_cells() const { return changes_cells_; }

  // Takes up to kBatchRows rows, and replaces `malformed` with those that the table cannot hold.
  // The result is good until the next call.
  Views complete(Views columns, std::size_t count, Failures& malformed);

 private:
  ColumnView respelt(const ColumnView& decimals, std::size_t count, std::size_t column);
  void generate(std::size_t count, Failures& malformed);

  const Stream& stream_;
  plan::Table& plan_;
  Stream given_;
  std::vector<std::size_t> places_;  // of the given columns in the stream
  bool changes_cells_;

  std::vector<ColumnView> given_views_;
  std::vector<ColumnView> views_;
  Columns copies_;  // by column of the stream
};

}  // namespace hw::engine
