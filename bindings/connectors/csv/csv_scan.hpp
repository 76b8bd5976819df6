// The two inner loops of the CSV reader. Each has a vector version, chosen at run time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hw::connectors {

struct Separators {
  std::size_t count = 0;      // delimiters, CRs and LFs
  std::size_t line_ends = 0;  // CRs and LFs
  bool has_quotes = false;
  bool is_ascii = true;
};

struct DigitsRead {
  std::size_t stop;  // the first row that was not converted
  bool has_empty;    // whether a cell before it may be empty
};

// The cells of one column. Cell i lies after text[before[i * stride]], up to the next separator.
struct CellPlaces {
  const char* text;
  const std::int32_t* before;
  std::size_t stride;

  std::string_view operator[](std::size_t row) const {
    return {text + before[row * stride] + 1, text + before[row * stride + 1]};
  }
};

// Both may read 64 bytes on either side of the text.
struct CsvScan {
  // Writes the place of each separator, and perhaps 64 more entries.
  Separators (*find_separators)(std::string_view text, char delimiter, char quote,
                                std::int32_t* places);
  // Converts cells from `row` on while they are up to 16 digits; an empty one gives 0. It may stop
  // a few rows before `end`, or before the first other cell.
  DigitsRead (*read_digits)(CellPlaces cells, std::size_t row, std::size_t end,
                            std::int64_t* values);

  static CsvScan portable();
  static CsvScan fastest();
};

}  // namespace hw::connectors
