#include "bindings/connectors/csv/csv_body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

using Outcome = CsvSplitter::Outcome;

constexpr std::size_t kLongestSetback = 256;
constexpr std::size_t kMostWarnings = 5;
constexpr std::string_view kUnquotedAdvice =
    "; if the file does not quote cells, give --quote none";

std::string describe(Outcome outcome, const CsvSplitter& splitter, const LineBuffer& text) {
  std::string message;
  switch (outcome) {
    case Outcome::too_wide:
      message = fmt::format("the row has more than the limit of {} columns", kMostColumns);
      if (splitter.lines() == 1) return message;
      break;
    case Outcome::stray_quote:
      message = "the quoted cell is not closed where it ends; a quote inside one is written twice";
      if (splitter.raw().ends_with("\\\"")) return message + ", unless you give --escape '\\'";
      break;
    case Outcome::incomplete:
      message = text.ended() ? "the quote is never closed"
                             : fmt::format("the quote is not closed within the limit of {} MiB",
                                           kMostRowBytes >> 20);
      break;
    case Outcome::unclosed:
      message = "the quote is not closed on this line, nor properly on a later one";
      break;
    case Outcome::record:
      message = "a quoted cell takes in lines that look like rows";
      break;
  }
  return message.append(kUnquotedAdvice);
}

}  // namespace

CsvBody::CsvBody(CsvLayout layout, CellParser cells)
    : layout_(std::move(layout)),
      cells_(std::move(cells)),
      splitter_(layout_.dialect),
      blocks_(layout_, cells_),
      has_reals_(std::ranges::any_of(cells_.table().columns, has_fraction, &TableColumn::type)) {}

ParserState CsvBody::state() const { return {splitter_.unclosed_until(), cells_.learnt()}; }

void CsvBody::restore(const ParserState& state) {
  splitter_.set_unclosed_until(state.context);
  cells_.recall(state.learnt);
}

std::unique_ptr<RowParser> CsvBody::fork() const {
  if (!is_settled() || cells_.depends_on_order() || splitter_.unclosed_until() != 0) return nullptr;
  auto fork = std::make_unique<CsvBody>(layout_, cells_);
  fork->single_rows_ = 0;
  fork->warnings_ = warnings_;
  return fork;
}

void CsvBody::parse(LineBuffer& text, RowBatch& batch) {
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
  if (text.offset() >= splitter_.unclosed_until()) splitter_.set_unclosed_until(0);
  reject_overlong_line(text, batch);
}

// A blank row stops a block only by its missing event time. And what a row teaches the parser must
// be learnt row by row, so that it does not depend on where blocks start.
bool CsvBody::suits_blocks() const {
  return !cells_.table().is_lookup() && !layout_.dialect.padded && is_settled() &&
         !cells_.depends_on_order();
}

// Returns false if the row is still arriving.
bool CsvBody::parse_row(LineBuffer& text, RowBatch& batch) {
  const Outcome outcome = splitter_.split(text);
  if (outcome == Outcome::incomplete && !text.exhausted()) return false;
  if (outcome != Outcome::record) {
    reject_line(text, batch,
                {describe(outcome, splitter_, text), "", splitter_.cells().size() + 1});
    return true;
  }
  if (splitter_.filled() > 0) {
    std::optional<Problem> problem = convert(batch);
    const bool is_suspect = splitter_.lines() > 1 && swallows_rows();
    if (problem && is_suspect) {
      splitter_.disown(text);
      reject_line(text, batch, {describe(outcome, splitter_, text)});
      return true;
    }
    if (problem) {
      batch.reject(
          {batch.next_number(), text.line(), std::move(*problem), std::string(splitter_.raw())});
    } else {
      if (is_suspect) warn_of_swallowed_rows(text);
      batch.keep(1, batch.next_number(), text.line());
    }
  }
  splitter_.consume(text);
  return true;
}

std::optional<Problem> CsvBody::convert(RowBatch& batch) {
  const auto& cells = splitter_.cells();
  if (cells.size() < layout_.least_width || splitter_.filled() > layout_.width) {
    return Problem{
        fmt::format("the row has {}, not {}{}", counted(cells.size(), "cell"), layout_.least_width,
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

// One line of any record may look like a row by itself. Two suggest a stray quote.
bool CsvBody::swallows_rows() const {
  std::size_t rows = 0;
  for (std::string_view rest = splitter_.raw(); !rest.empty() && rows < 2;) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rows += looks_like_row(line) ? 1 : 0;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return rows == 2;
}

bool CsvBody::looks_like_row(std::string_view line) const {
  const char delimiter = layout_.dialect.delimiter;
  const std::size_t width = std::ranges::count(line, delimiter) + 1;
  if (width < layout_.least_width || width > layout_.width) return false;
  const int time_column = cells_.table().time_column;
  if (time_column < 0) return width > 1;
  for (std::size_t skipped = 0; skipped < layout_.positions[time_column]; ++skipped) {
    line.remove_prefix(line.find(delimiter) + 1);
  }
  return cells_.times(time_column).accepts(trimmed(line.substr(0, line.find(delimiter))));
}

void CsvBody::warn_of_swallowed_rows(const LineBuffer& text) {
  if (warnings_ == kMostWarnings) return;
  say(fmt::format(
      "{}, line {}: a quoted cell runs on to line {}, over lines that look like rows{}{}",
      text.name(), text.line(), text.line() + splitter_.lines() - 1, kUnquotedAdvice,
      ++warnings_ == kMostWarnings ? ". Later ones are not reported" : ""));
}

}  // namespace hw::connectors
