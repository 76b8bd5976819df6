#include "runtime/print/csv_printer.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/base/error.hpp"

namespace hw::print {
namespace {

// Semicolons and tabs are quoted too, since some spreadsheets split on them.
bool needs_quotes(std::string_view text) {
  return text.empty() || std::any_of(text.begin(), text.end(), [](char c) {
           return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\n' || c == '\r';
         });
}

// Such text gets an apostrophe before it. Spreadsheets skip blanks when they look for a formula.
bool looks_like_formula(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  if (text.starts_with('\t')) return true;
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(kNoBreakSpace)) {
    text.remove_prefix(text.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1);
  }
  return text.substr(0, 1).find_first_of("=+-@\n\r") == 0;
}

void append_escaped(std::string& out, std::string_view text) {
  for (std::size_t quote; (quote = text.find('"')) != std::string_view::npos;) {
    append_printable(out, text.substr(0, quote), "\t\n\r");
    out += "\"\"";
    text.remove_prefix(quote + 1);
  }
  append_printable(out, text, "\t\n\r");
}

}  // namespace

CsvPrinter::Labels::Labels(const Stream& stream)
    : needs_quotes(print::needs_quotes(stream.name)),
      looks_like_formula(print::looks_like_formula(stream.name)) {
  std::string escaped;
  append_escaped(escaped, stream.name);
  name = Label(escaped);
}

void CsvPrinter::header(const Stream& view, bool is_explained) {
  if (header_) {
    if (header_->view != view.name) {
      fail(Code::invalid_argument, "CSV holds one view, but there are {} and {}", header_->view,
           view.name);
    }
    if (header_->columns == view.columns && header_->is_explained == is_explained) return;
    fail(Code::invalid_argument, "these rows of {} do not have the columns of CSV's header",
         view.name);
  }
  header_ = {view.name, view.columns, is_explained};
  out_.add("result_id,result_time");
  for (const Field& field : view.columns) {
    out_.add(',');
    text(field.name);
  }
  out_.add(is_explained ? ",result_inputs\n" : "\n");
}

void CsvPrinter::row(const RowView& row) {
  cells(row);
  out_.add('\n');
}

[[gnu::flatten]] void CsvPrinter::explanation(const ExplanationCursor& why) {
  cells(why.result());
  bool is_quoted = why.input_count() == 0;
  for (const auto& run : why.input_runs()) is_quoted |= labels_.of(*run.table).needs_quotes;
  out_.add(is_quoted ? ",\"" : ",");
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    const Labels& table = labels_.of(*run.table);
    if (run.first_position == 0 && table.looks_like_formula) out_.add('\'');
    for (std::size_t i = 0; i < run.numbers.size(); ++i) {
      if (run.first_position + i > 0) out_.add(' ');
      out_.add(table.name);
      out_.add_id_suffix(run.partition, run.numbers[i]);
    }
  }
  out_.add(is_quoted ? "\"\n" : "\n");
}

[[gnu::flatten, gnu::noinline]] void CsvPrinter::cells(const RowView& row) {
  const Labels& stream = labels_.of(*row.stream);
  if (stream.needs_quotes) out_.add('"');
  if (stream.looks_like_formula) out_.add('\'');
  out_.add(stream.name);
  out_.add_id_suffix(row.partition, row.number);
  if (stream.needs_quotes) out_.add('"');
  out_.add(',');
  if (row.time != kNoTime) out_.add_time(row.time);
  for (const ColumnView& column : std::span(row.columns, row.stream->columns.size())) {
    out_.add(',');
    cell(column, row.row);
  }
}

inline void CsvPrinter::cell(const ColumnView& column, std::size_t row) {
  switch (column.is_null(row) ? Type::null : column.type) {
    case Type::null:
      return;
    case Type::boolean:
      return out_.add(column.at<std::uint8_t>(row) != 0 ? "true" : "false");
    case Type::bigint:
      return out_.add_integer(column.at<std::int64_t>(row));
    case Type::real:
      if (column.at<double>(row) == -HUGE_VAL) return text("-Infinity");
      return out_.add_real(column.at<double>(row));
    case Type::decimal:
      return out_.add(column.at<std::string_view>(row));
    case Type::text:
      return text(column.at<std::string_view>(row));
    case Type::bytes:
      return out_.add_with(
          [&](std::string& to) { append_hex(to, column.at<std::string_view>(row)); });
    case Type::timestamp:
      return out_.add_time(column.at<Time>(row));
  }
}

[[gnu::noinline]] void CsvPrinter::text(std::string_view text) {
  const bool is_quoted = needs_quotes(text);
  if (is_quoted) out_.add('"');
  if (looks_like_formula(text)) out_.add('\'');
  if (needs_no_escapes(text)) {
    out_.add(text);
  } else {
    out_.add_with([&](std::string& to) { append_escaped(to, text); });
  }
  if (is_quoted) out_.add('"');
}

}  // namespace hw::print
