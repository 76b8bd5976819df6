#pragma once

#include <headwater.h>

#include <map>

#include "runtime/provenance/model/explanation_builder.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"

namespace hw::capi {

// Checks the rows and explanations that a caller gives as C structs, and turns them back into
// columns. What it returns is good until its next call.
class RowReader {
 public:
  RowView read(const headwater_row& row);
  const Explanations& read(const headwater_explanation& why);

 private:
  // What a ColumnView of one cell points to, other than the cell's Value.
  struct CellParts {
    std::uint32_t offsets[2];
    std::uint8_t boolean;
  };

  // Reads the row's cells into `cells_`.
  const Stream& read_ancestor(const headwater_row& row, bool is_input);
  void add_parents(const headwater_row& row, const headwater_explanation& why);

  std::vector<Value> cells_;

  Stream stream_;  // of the last single row
  std::vector<headwater_value> retyped_;
  std::vector<CellParts> parts_;
  std::vector<ColumnView> columns_;

  // Inputs never share a Stream with steps, whatever is given.
  std::map<std::pair<const headwater_stream*, bool>, Stream> streams_;
  Buffer<std::uint32_t> parent_steps_;
  Buffer<std::uint32_t> parent_inputs_;
  ExplanationBuilder builder_;
};

}  // namespace hw::capi
