#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bindings/connectors/csv/csv_header.hpp"
#include "bindings/connectors/csv/csv_scan.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"
#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

// The fast way through CSV. It finds every separator in a block of text, and then converts the
// block a column at a time. It takes only rows that the general way would read the same: one line
// each, of the header's width, with no escape, no separator or quote inside quotes, and valid
// cells.
class CsvBlockReader {
 public:
  CsvBlockReader(const CsvLayout& layout, CellParser& cells);

  // Moves such rows from the start of the text to the batch. Returns false if it met another kind.
  bool read(LineBuffer& text, RowBatch& batch);

 private:
  std::size_t count_regular_rows(std::size_t most) const;
  bool is_regular(std::size_t row) const;
  bool is_quoted(std::string_view cell) const {
    return found_.has_quotes && cell.starts_with(*layout_.dialect.quoting.quote);
  }
  std::string_view unquoted(std::string_view cell) const;

  // Each returns how many of the rows it could convert.
  std::size_t read_column(std::size_t column, std::size_t rows, RowBatch& batch);
  std::size_t read_texts(std::size_t column, CellPlaces places, std::size_t rows, RowBatch& batch);
  std::size_t read_integers(std::size_t column, CellPlaces places, std::size_t rows,
                            RowBatch& batch);

  const CsvLayout& layout_;
  CellParser& cells_;
  CsvScan scan_ = CsvScan::fastest();
  std::size_t block_size_;
  std::size_t row_size_ = 1024;  // of late, on average

  const char* text_ = nullptr;
  std::vector<std::int32_t> places_;  // -1, and then the place of each separator
  Separators found_;
  std::size_t stride_ = 0;  // separators in a row; CRLF is two
};

}  // namespace hw::connectors
