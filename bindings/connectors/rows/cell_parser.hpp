#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/number_parser.hpp"
#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/time/time_parser.hpp"

namespace hw::connectors {

// Whether trimmed text spells NULL in a column that is not TEXT.
bool spells_null(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

// Turns the text of a cell into its column's type.
class CellParser {
 public:
  CellParser(Table table, NumberParser numbers);

  const Table& table() const { return *table_; }
  // Of a TIMESTAMP column.
  const TimeParser& times(std::size_t column) const { return times_[time_indexes_[column]]; }
  const NumberParser& numbers() const { return numbers_; }

  // Sets the cell, or returns false.
  bool parse(std::string_view text, std::size_t column, RowBatch& batch, std::size_t row);
  // For text that `parse` refuses.
  Problem why_not(std::string_view text, std::size_t column) const;

  // Whether the reading of a time depends on the rows before it. If so, `learnt` is what it takes
  // for another parser to go on from here.
  bool depends_on_order() const { return depends_on_order_; }
  std::string learnt() const;
  // Returns the rest of the text.
  std::string_view recall(std::string_view learnt);

 private:
  bool parse_value(std::string_view text, std::size_t column, ColumnCells& cells, std::size_t row);
  bool parse_bytes(std::string_view text, ColumnCells& cells, std::size_t row);

  std::shared_ptr<const Table> table_;
  NumberParser numbers_;
  std::vector<TimeParser> times_;
  std::vector<std::size_t> time_indexes_;  // by column
  bool depends_on_order_ = false;
  std::string bytes_;
};

}  // namespace hw::connectors
