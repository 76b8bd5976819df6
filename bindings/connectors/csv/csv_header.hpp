#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/csv/csv_splitter.hpp"
#include "bindings/connectors/rows/number_parser.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

// So many lines are searched for the header.
inline constexpr std::uint64_t kMostTitleLines = 100;

// Where a table's columns lie in a file's rows.
struct CsvLayout {
  CsvDialect dialect;
  std::size_t width = 0;               // the cells in a row
  std::size_t least_width = 0;         // without the unnamed ones at its end
  std::vector<std::size_t> positions;  // of each column of the table
};

// The delimiters to try, in order.
std::string_view delimiters(const FileOptions& options);
// Whether the cells of a header, split without padding, show that the file is padded.
bool is_padded(const std::vector<std::string_view>& cells);
NumberParser number_parser(const FileOptions& options, char delimiter);

// Finds the first line that, split by one of the delimiters, names every column of the table.
class HeaderSearch {
 public:
  HeaderSearch(const Table& table, const FileOptions& options) : table_(table), options_(options) {}

  // Consumes lines through the header. Gives nothing if it needs more, or if the file is empty.
  std::optional<CsvLayout> advance(LineBuffer& text);
  // Fails if a line has come that looks like a header for other columns. For a pipe, where waiting
  // for a better one would look like a hang.
  void fail_if_misnamed(const LineBuffer& text) const;

 private:
  std::optional<CsvLayout> match(LineBuffer& text, char delimiter);
  std::optional<CsvLayout> match_by_position(const LineBuffer& text) const;
  [[noreturn]] void give_up(const LineBuffer& text) const;

  const Table& table_;
  const FileOptions& options_;
  std::uint64_t titles_ = 0;

  // The line that came closest.
  std::uint64_t best_line_ = 0;
  std::string best_text_;
  std::vector<std::string_view> best_missing_;
};

}  // namespace hw::connectors
