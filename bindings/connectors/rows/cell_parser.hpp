#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/number_parser.hpp"
#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/rows/time_parser.hpp"

namespace hw::connectors {

// Whether trimmed text spells NULL in a column that is not TEXT.
bool spells_null(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

// Turns the text of a cell into its column's type.
class CellParser {
 public:
  CellParser(Table table, NumberParser numbers);

  const Table& table() const { return table_; }
  const TimeParser& times() const { return times_; }
  const NumberParser& numbers() const { return numbers_; }

  // Sets the cell, or returns false.
  bool parse(std::string_view text, std::size_t column, RowBatch& batch, std::size_t row);
  // For text that `parse` refuses.
  Problem why_not(std::string_view text, std::size_t column) const;

 private:
  bool parse_value(std::string_view text, ColumnCells& cells, std::size_t row);
  void check_unit(std::string_view text, std::size_t column);
  bool parse_bytes(std::string_view text, ColumnCells& cells, std::size_t row);

  Table table_;
  NumberParser numbers_;
  TimeParser times_;
  std::vector<bool> unit_checked_;  // by column
  std::string bytes_;
};

}  // namespace hw::connectors
