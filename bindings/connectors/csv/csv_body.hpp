#pragma once

#include <optional>
#include <string>

#include "bindings/connectors/csv/csv_block.hpp"
#include "bindings/connectors/csv/csv_header.hpp"
#include "bindings/connectors/csv/csv_splitter.hpp"
#include "bindings/connectors/format/format.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {

// Parses the rows under a header: in blocks where it can, and otherwise one by one.
class CsvBody final : public RowParser {
 public:
  CsvBody(CsvLayout layout, CellParser cells);

  void parse(LineBuffer& text, RowBatch& batch) override;
  bool is_settled() const override { return !(has_reals_ && cells_.numbers().undecided()); }
  ParserState state() const override;
  void restore(const ParserState& state) override;
  std::unique_ptr<RowParser> fork() const override;

 private:
  bool suits_blocks() const;
  bool parse_row(LineBuffer& text, RowBatch& batch);
  std::optional<Problem> convert(RowBatch& batch);
  bool swallows_rows() const;
  bool looks_like_row(std::string_view line) const;
  void warn_of_swallowed_rows(const LineBuffer& text);

  CsvLayout layout_;
  CellParser cells_;
  CsvSplitter splitter_;
  CsvBlockReader blocks_;
  bool has_reals_;
  // So many rows are read singly before blocks are tried again. The first always is, so that its
  // time is checked against the unit.
  std::size_t single_rows_ = 1;
  std::size_t setback_ = 1;
  std::size_t warnings_ = 0;
};

}  // namespace hw::connectors
