#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bindings/connectors/format/column_guess.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/text/text_file.hpp"

namespace hw::connectors {

inline constexpr std::uint64_t kMostSampledRows = 1'000'000;

// The columns that the first rows of a file suggest.
struct InferredSchema {
  std::vector<ColumnGuess> columns;
  std::uint64_t rows = 0;
  std::uint64_t unreadable_rows = 0;
  bool has_null_literal = false;  // the format can tell NULL from any text
  bool headless = false;
};

// Reads up to kMostSampledRows rows, waiting for them if need be.
InferredSchema infer_schema(const std::string& path, const FileOptions& options);

// For formats. Waits for more text, and returns false if there will be none.
bool read_more(TextFile& text);
// For formats. Waits for a whole line, and returns false at the end of the file.
bool has_line(TextFile& text);

}  // namespace hw::connectors
