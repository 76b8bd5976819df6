#include "bindings/connectors/csv/csv_schema.hpp"

#include <algorithm>
#include <map>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/csv/csv_header.hpp"
#include "bindings/connectors/csv/csv_splitter.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"
#include "bindings/connectors/time/time_parser.hpp"

namespace hw::connectors {
namespace {

using Outcome = CsvSplitter::Outcome;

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
    CsvSplitter splitter({delimiter, options.quoting, true});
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

class CsvSampler {
 public:
  CsvSampler(TextFile& text, const FileOptions& options)
      : text_(text),
        options_(options),
        shape_(shape_of(text, options)),
        splitter_({shape_.delimiter, options.quoting, shape_.delimiter != ' '}),
        numbers_(number_parser(options, shape_.delimiter)) {}

  InferredSchema run() {
    while (schema_.rows < kMostSampledRows && has_line(text_)) {
      const Outcome outcome = splitter_.split(text_);
      if (outcome == Outcome::incomplete && read_more(text_)) continue;
      if (outcome != Outcome::record) {
        schema_.unreadable_rows += schema_.columns.empty() ? 0 : 1;
        text_.skip_line();
        continue;
      }
      if (schema_.columns.empty()) {
        if (could_be_header()) name_columns();
        if (schema_.headless) add_row();
      } else if (splitter_.filled() > 0) {
        add_row();
      }
      splitter_.consume(text_);
    }
    return std::move(schema_);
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
      return NumberParser(numbers_).real(trimmed(cell)) || parse_plain_time(trimmed(cell));
    };
    schema_.headless =
        options_.header_line == FileOptions::kNoHeader ||
        (options_.header_line == 0 && std::any_of(cells.begin(), cells.end(), is_value));
    for (std::size_t at = 0; at < cells.size(); ++at) {
      schema_.columns.emplace_back(schema_.headless ? fmt::format("column{}", at + 1)
                                                    : std::string(trimmed(cells[at])));
    }
    least_width_ = splitter_.filled();
  }

  void add_row() {
    const auto& cells = splitter_.cells();
    if (cells.size() < least_width_ || splitter_.filled() > schema_.columns.size()) {
      ++schema_.unreadable_rows;
      return;
    }
    ++schema_.rows;
    for (std::size_t at = 0; at < std::min(cells.size(), schema_.columns.size()); ++at) {
      schema_.columns[at].add(cells[at], numbers_);
    }
  }

  TextFile& text_;
  const FileOptions& options_;
  Shape shape_;
  CsvSplitter splitter_;
  NumberParser numbers_;
  std::size_t least_width_ = 0;
  InferredSchema schema_;
};

}  // namespace

InferredSchema infer_csv_schema(TextFile& text, const FileOptions& options) {
  return CsvSampler(text, options).run();
}

}  // namespace hw::connectors
