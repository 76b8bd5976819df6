#include "bindings/cli/describe/survey.hpp"

#include <algorithm>
#include <map>

#include "bindings/cli/base/failure.hpp"
#include "bindings/cli/base/interrupt.hpp"
#include "bindings/cli/base/text.hpp"
#include "bindings/cli/read/csv_header.hpp"
#include "bindings/cli/read/csv_splitter.hpp"
#include "bindings/cli/read/json_decoder.hpp"
#include "bindings/cli/read/row_parser.hpp"

namespace hw::cli {
namespace {

using Outcome = CsvSplitter::Outcome;

// Waits for more text. Returns false if there will be none.
bool read_more(TextFile& text) {
  if (text.exhausted()) return false;
  const int descriptor = text.file().descriptor();
  while (!text.fill()) wait_for({&descriptor, 1}, std::chrono::microseconds(-1));
  return true;
}

bool has_line(TextFile& text) {
  while (text.lines().empty() && read_more(text)) continue;
  if (text.lines().empty() && !text.ended()) {
    fail("{}, line {}: longer than the limit of {} MiB", text.name(), text.line(),
         kMostRowBytes >> 20);
  }
  return !text.lines().empty();
}

struct Shape {
  char delimiter = ',';
  std::size_t width = 1;
};

// The delimiter that cuts most of the first lines into the same number of cells.
Shape shape_of(TextFile& text, const FileOptions& options) {
  constexpr std::size_t kSampleBytes = 128 << 10;
  while (text.lines().size() < kSampleBytes && read_more(text)) continue;
  Shape best{delimiters(options).back()};
  std::size_t best_rows = 0;
  for (const char delimiter : delimiters(options)) {
    CsvSplitter splitter(delimiter, true);
    std::map<std::size_t, std::size_t> rows_by_width;
    std::string_view rest = text.lines();
    for (std::size_t rows = 0; rows < 2 * kMostTitleLines && !rest.empty(); ++rows) {
      const Outcome outcome = splitter.split(rest);
      if (outcome == Outcome::too_wide) {
        fail("{} has more than the limit of {} columns", text.name(), kMostColumns);
      }
      if (outcome == Outcome::record && splitter.filled() > 0) {
        ++rows_by_width[splitter.cells().size()];
      }
      rest.remove_prefix(outcome == Outcome::record ? splitter.bytes()
                                                    : rest.find_first_of("\r\n") + 1);
    }
    const std::size_t unsplit = rows_by_width[1];
    for (const auto& [width, count] : rows_by_width) {
      if (count > best_rows && 2 * count > unsplit && width > 1) {
        best = {delimiter, width};
        best_rows = count;
      }
    }
  }
  return best;
}

class CsvSurveyor {
 public:
  CsvSurveyor(TextFile& text, const FileOptions& options)
      : text_(text),
        options_(options),
        shape_(shape_of(text, options)),
        splitter_(shape_.delimiter, shape_.delimiter != ' '),
        numbers_(number_parser(options, shape_.delimiter)) {}

  Survey run() {
    while (survey_.rows < kMostSurveyedRows && has_line(text_)) {
      const Outcome outcome = splitter_.split(text_.lines());
      if (outcome == Outcome::incomplete && read_more(text_)) continue;
      if (outcome != Outcome::record) {
        survey_.unreadable_rows += survey_.columns.empty() ? 0 : 1;
        text_.skip_line();
        continue;
      }
      if (survey_.columns.empty()) {
        if (could_be_header()) name_columns();
        if (survey_.headless) add_row();
      } else if (splitter_.filled() > 0) {
        add_row();
      }
      splitter_.consume(text_);
    }
    return std::move(survey_);
  }

 private:
  // A spreadsheet pads a title to the table's width, but leaves most of its cells empty.
  bool could_be_header() const {
    if (options_.header_line == FileOptions::kNoHeader) return splitter_.filled() > 0;
    if (options_.header_line != 0) return text_.line() >= options_.header_line;
    return splitter_.cells().size() >= shape_.width - (shape_.width > 2 ? 1 : 0) &&
           2 * splitter_.filled() > shape_.width;
  }

  void name_columns() {
    const auto& cells = splitter_.cells();
    if (!is_utf8(splitter_.raw()) || splitter_.raw().find('\0') != std::string_view::npos) {
      fail("{} is not UTF-8 text. Name its encoding, as in --encoding utf-16", text_.name());
    }
    const auto is_value = [&](std::string_view cell) {
      return NumberParser(numbers_).real(trimmed(cell)) || times_.parse_iso(trimmed(cell));
    };
    survey_.headless =
        options_.header_line == FileOptions::kNoHeader ||
        (options_.header_line == 0 && std::any_of(cells.begin(), cells.end(), is_value));
    for (std::size_t at = 0; at < cells.size(); ++at) {
      survey_.columns.emplace_back(survey_.headless ? fmt::format("column{}", at + 1)
                                                    : std::string(trimmed(cells[at])));
    }
    least_width_ = splitter_.filled();
  }

  void add_row() {
    const auto& cells = splitter_.cells();
    if (cells.size() < least_width_ || splitter_.filled() > survey_.columns.size()) {
      ++survey_.unreadable_rows;
      return;
    }
    ++survey_.rows;
    for (std::size_t at = 0; at < std::min(cells.size(), survey_.columns.size()); ++at) {
      survey_.columns[at].add(cells[at], numbers_, times_);
    }
  }

  TextFile& text_;
  const FileOptions& options_;
  Shape shape_;
  CsvSplitter splitter_;
  NumberParser numbers_;
  TimeParser times_{Table()};
  std::size_t least_width_ = 0;
  Survey survey_;
};

Survey survey_jsonl(TextFile& text) {
  Survey survey{.is_json = true};
  NumberParser numbers;
  const TimeParser times{Table()};
  std::map<std::string, std::size_t, std::less<>> places;
  const JsonExplorer::Visit add = [&](std::string_view path, auto value) {
    auto place = places.find(path);
    if (place == places.end()) {
      if (places.size() == kMostColumns) {
        fail("{} has more than the limit of {} columns", text.name(), kMostColumns);
      }
      place = places.emplace(path, places.size()).first;
      survey.columns.emplace_back(place->first);
    }
    survey.columns[place->second].add(value.value_or(""), numbers, times);
  };

  JsonExplorer explorer;
  for (; survey.rows < kMostSurveyedRows && has_line(text); text.skip_line()) {
    if (trimmed(text.first_line()).empty()) continue;
    const bool readable = explorer.explore(text.first_line(), add);
    if (!readable && survey.rows == 0) refuse_other_json(text);
    ++(readable ? survey.rows : survey.unreadable_rows);
  }
  return survey;
}

}  // namespace

Survey survey(const std::string& path, const FileOptions& options) {
  TextFile text(path, options.encoding);
  while (format_of(text, options) == FileOptions::Format::any) read_more(text);
  Survey found = format_of(text, options) == FileOptions::Format::csv
                     ? CsvSurveyor(text, options).run()
                     : survey_jsonl(text);
  if (found.columns.empty()) fail("{} has no header or row to describe", text.name());
  return found;
}

}  // namespace hw::cli
