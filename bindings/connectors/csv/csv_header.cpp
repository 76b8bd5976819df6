#include "bindings/connectors/csv/csv_header.hpp"

#include <algorithm>
#include <numeric>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {
namespace {

using Outcome = CsvSplitter::Outcome;

// The cells that are called `field`: exactly, or failing that, loosely.
std::vector<std::size_t> cells_named(std::string_view field,
                                     const std::vector<std::string_view>& cells,
                                     const std::vector<std::string>& loose_cells) {
  std::vector<std::size_t> exact, similar;
  const std::string loose = loose_name(field);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (loose_cells[at] != loose) continue;
    if (trimmed(cells[at]) == field) exact.push_back(at);
    if (!loose.empty()) similar.push_back(at);
  }
  return exact.empty() ? similar : exact;
}

}  // namespace

std::string_view delimiters(const FileOptions& options) {
  return options.delimiter != 0 ? std::string_view(&options.delimiter, 1) : "\t;|,";
}

bool is_padded(const std::vector<std::string_view>& cells) {
  return cells.size() > 1 && !cells[0].starts_with(' ') &&
         std::all_of(cells.begin() + 1, cells.end(),
                     [](std::string_view cell) { return cell.starts_with(' '); });
}

NumberParser number_parser(const FileOptions& options, char delimiter) {
  if (options.decimal != 0) return NumberParser(options.decimal, NumberParser::Mark::stated);
  return delimiter == ';' ? NumberParser(',', NumberParser::Mark::undecided) : NumberParser();
}

std::optional<CsvLayout> HeaderSearch::advance(LineBuffer& text) {
  const bool headless = options_.header_line == FileOptions::kNoHeader;
  for (; !text.lines().empty(); text.skip_line()) {
    if (trimmed(text.first_line()).empty()) continue;
    if (headless) return match_by_position(text);
    if (text.line() < options_.header_line) continue;

    // A quoted name may hold a line break, so the rest of the header may be yet to come.
    for (const char delimiter : delimiters(options_)) {
      if (!text.exhausted() &&
          CsvSplitter({delimiter, options_.quoting}).split(text.lines()) == Outcome::incomplete) {
        return std::nullopt;
      }
    }

    // A lone name matches under any delimiter. The comma is the one to take then.
    std::string tried(delimiters(options_));
    std::rotate(tried.begin(), tried.end() - 1, tried.end());
    for (const char delimiter : tried) {
      if (auto layout = match(text, delimiter)) return layout;
    }
    if (options_.header_line != 0 || ++titles_ == kMostTitleLines) give_up(text);
  }
  if (!text.exhausted()) return std::nullopt;
  if (best_line_ != 0) give_up(text);
  if (!text.ended()) fail_as_overlong(text);
  if (!headless && options_.header_line > 1) {
    fail("{} ends before --header {}", text.name(), options_.header_line);
  }
  return std::nullopt;
}

std::optional<CsvLayout> HeaderSearch::match(LineBuffer& text, char delimiter) {
  CsvSplitter splitter({delimiter, options_.quoting});
  Outcome outcome = splitter.split(text.lines());
  CsvLayout layout{{delimiter, options_.quoting, delimiter != ' ' && is_padded(splitter.cells())}};
  if (layout.dialect.padded) {
    splitter = CsvSplitter(layout.dialect);
    outcome = splitter.split(text.lines());
  }
  if (outcome == Outcome::too_wide) {
    fail("{}, line {}: more than the limit of {} columns", text.name(), text.line(), kMostColumns);
  }

  const auto cells =
      outcome == Outcome::record ? splitter.cells() : std::vector<std::string_view>();
  std::vector<std::string> loose_cells(cells.size());
  std::transform(cells.begin(), cells.end(), loose_cells.begin(), loose_name);
  std::vector<std::string_view> missing;
  std::string clash;
  for (const TableColumn& column : table_.columns) {
    const auto found = cells_named(column.field, cells, loose_cells);
    if (found.empty()) missing.emplace_back(column.field);
    if (found.size() > 1) {
      clash = fmt::format("columns {} and {} could both be {}; rename one", found[0] + 1,
                          found[1] + 1, column.field);
    }
    layout.positions.push_back(found.empty() ? 0 : found[0]);
  }
  if (!missing.empty()) {
    if (best_line_ == 0 || missing.size() < best_missing_.size()) {
      best_line_ = text.line();
      best_text_ = cut_to(text.first_line(), 4096);
      best_missing_ = missing;
    }
    return std::nullopt;
  }

  if (!clash.empty()) fail("{}, line {}: {}", text.name(), text.line(), clash);
  if (titles_ > 0) {
    say(fmt::format("{}: skipped {} above the header", text.name(), counted(titles_, "line")));
  }
  layout.width = cells.size();
  layout.least_width = splitter.filled();
  splitter.consume(text);
  return layout;
}

std::optional<CsvLayout> HeaderSearch::match_by_position(const LineBuffer& text) const {
  const std::size_t width = table_.columns.size();
  for (const char delimiter : delimiters(options_)) {
    CsvSplitter splitter({delimiter, options_.quoting});
    const Outcome outcome = splitter.split(text.lines());
    if (outcome == Outcome::incomplete && !text.exhausted()) return std::nullopt;
    // The last delimiter is taken even if this row does not fit, since it may be malformed.
    const std::size_t count = outcome == Outcome::record ? splitter.cells().size() : 0;
    if (count < std::max<std::size_t>(width, 2) && delimiter != delimiters(options_).back())
      continue;
    CsvLayout layout{{delimiter, options_.quoting, is_padded(splitter.cells())}, width, width};
    layout.positions.resize(width);
    std::iota(layout.positions.begin(), layout.positions.end(), 0);
    return layout;
  }
  return std::nullopt;
}

void HeaderSearch::fail_if_misnamed(const LineBuffer& text) const {
  if (best_line_ != 0 && 2 * best_missing_.size() <= table_.columns.size()) give_up(text);
}

void HeaderSearch::give_up(const LineBuffer& text) const {
  if (!is_utf8(best_text_) || best_text_.find('\0') != std::string::npos) {
    fail(
        "{} is not UTF-8 text: line {} is {}. Name its encoding, as in --encoding utf-16; or, "
        "if it is a workbook or an archive, save it as CSV",
        text.name(), best_line_, excerpt(cut_to(best_text_, 16)));
  }
  std::string missing;
  for (const std::string_view name : best_missing_) {
    missing.append(missing.empty() ? "" : ", ").append(name);
  }
  if (best_missing_.size() < table_.columns.size()) {
    fail(
        "{}, line {}: the header {} lacks {}, which table {} needs. If the file has another "
        "name for a column, give --field COLUMN=NAME",
        text.name(), best_line_, excerpt(best_text_), missing, table_.name);
  }
  fail(
      "{} has no header that names {}; line {} is {}. Give --header none if it has no header, "
      "--field COLUMN=NAME if the names differ, or --delimiter",
      text.name(), missing, best_line_, excerpt(best_text_));
}

}  // namespace hw::connectors
