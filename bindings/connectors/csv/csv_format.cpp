// CSV and TSV.

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/csv/csv_block.hpp"
#include "bindings/connectors/csv/csv_header.hpp"
#include "bindings/connectors/csv/csv_schema.hpp"
#include "bindings/connectors/csv/csv_splitter.hpp"
#include "bindings/connectors/format/format.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {
namespace {

using Outcome = CsvSplitter::Outcome;

// The rows under a header.
class CsvBody {
 public:
  CsvBody(const Table& table, const FileOptions& options, CsvLayout layout)
      : layout_(std::move(layout)),
        cells_(table, number_parser(options, layout_.delimiter)),
        splitter_(layout_.delimiter, layout_.padded),
        blocks_(layout_, cells_),
        has_reals_(std::any_of(table.columns.begin(), table.columns.end(), [](const auto& column) {
          return column.type == HEADWATER_DOUBLE;
        })) {}

  void parse(TextFile& text, RowBatch& batch) {
    while (batch.room() > 0 && !text.lines().empty()) {
      if (single_rows_ == 0 && suits_blocks()) {
        const std::size_t before = batch.size();
        if (blocks_.read(text, batch)) continue;
        setback_ = batch.size() > before + 1 ? 1 : std::min(2 * setback_, kLongestSetback);
        single_rows_ = setback_;
      }
      if (!parse_row(text, batch)) return;
      if (single_rows_ > 0) --single_rows_;
    }
    reject_overlong_line(text, batch);
  }

  bool knows_decimal_mark() const { return !(has_reals_ && cells_.numbers().undecided()); }

 private:
  static constexpr std::size_t kLongestSetback = 256;

  // A blank row stops a block only by its missing event time. And the decimal mark must be decided
  // row by row, so that it does not depend on where blocks start.
  bool suits_blocks() const {
    return cells_.table().time_column >= 0 && !layout_.padded && knows_decimal_mark();
  }

  // Returns false if the row is still arriving.
  bool parse_row(TextFile& text, RowBatch& batch) {
    const Outcome outcome = splitter_.split(text.lines());
    if (outcome == Outcome::incomplete && !text.exhausted()) return false;
    if (outcome != Outcome::record) {
      reject_line(text, batch, {describe(outcome, text), "", splitter_.cells().size() + 1});
      return true;
    }
    if (splitter_.filled() > 0) {
      if (auto problem = convert(batch)) {
        batch.reject(
            {batch.next_number(), text.line(), std::move(*problem), std::string(splitter_.raw())});
      } else {
        batch.keep(1, batch.next_number(), text.line());
      }
    }
    splitter_.consume(text);
    return true;
  }

  std::optional<Problem> convert(RowBatch& batch) {
    const auto& cells = splitter_.cells();
    if (cells.size() < layout_.least_width || splitter_.filled() > layout_.width) {
      return Problem{fmt::format("the row has {}, not {}{}", counted(cells.size(), "cell"),
                                 layout_.least_width,
                                 cells.size() < layout_.least_width
                                     ? ""
                                     : "; a cell that holds the delimiter needs quotes"),
                     "", std::min(cells.size(), layout_.width) + 1};
    }
    for (std::size_t column = 0; column < layout_.positions.size(); ++column) {
      const std::string_view cell = cells[layout_.positions[column]];
      if (cells_.parse(cell, column, batch, batch.size())) continue;
      Problem problem = cells_.why_not(cell, column);
      problem.position = layout_.positions[column] + 1;
      return problem;
    }
    return std::nullopt;
  }

  static std::string describe(Outcome outcome, const TextFile& text) {
    if (outcome == Outcome::too_wide) {
      return fmt::format("the row has more than the limit of {} columns", kMostColumns);
    }
    if (outcome == Outcome::stray_quote) {
      return "the quoted cell is not closed where it ends; a quote inside one is written \"\"";
    }
    if (text.ended()) return "the quote is never closed";
    return fmt::format("the quote is not closed within the limit of {} MiB", kMostRowBytes >> 20);
  }

  CsvLayout layout_;
  CellParser cells_;
  CsvSplitter splitter_;
  CsvBlockReader blocks_;
  bool has_reals_;
  // So many rows are read singly before blocks are tried again. The first always is, so that its
  // time is checked against the unit.
  std::size_t single_rows_ = 1;
  std::size_t setback_ = 1;
};

class CsvParser final : public RowParser {
 public:
  CsvParser(Table table, FileOptions options)
      : table_(std::move(table)), options_(std::move(options)), search_(table_, options_) {}

  void parse(TextFile& text, RowBatch& batch) override {
    if (!body_) {
      auto layout = search_.advance(text);
      if (!layout) return;
      body_.emplace(table_, options_, std::move(*layout));
    }
    body_->parse(text, batch);
  }

  bool is_settled() const override { return body_ && body_->knows_decimal_mark(); }

  void waiting(const TextFile& text) override {
    if (!body_) search_.fail_if_misnamed(text);
  }

  void ended(const TextFile& text) override {
    if (!body_) say(text.name() + " is empty");
  }

 private:
  Table table_;
  FileOptions options_;
  HeaderSearch search_;
  std::optional<CsvBody> body_;
};

std::unique_ptr<RowParser> make_parser(const Table& table, const FileOptions& options) {
  return std::make_unique<CsvParser>(table, options);
}

FileOptions with_tabs(FileOptions options) {
  if (options.delimiter == 0) options.delimiter = '\t';
  return options;
}

}  // namespace

extern constexpr TextFormat kCsv{"csv", {}, nullptr, make_parser, infer_csv_schema};

extern constexpr TextFormat kTsv{"tsv",
                                 {},
                                 nullptr,
                                 [](const Table& table, const FileOptions& options) {
                                   return make_parser(table, with_tabs(options));
                                 },
                                 [](TextFile& text, const FileOptions& options) {
                                   return infer_csv_schema(text, with_tabs(options));
                                 }};

}  // namespace hw::connectors
