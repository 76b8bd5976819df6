#include <cmath>
#include <headwater/rows.hpp>
#include <optional>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/print/printer.hpp"
#include "bindings/cli/print/values.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

using headwater::view;

bool looks_like_formula(std::string_view text) {
  return text.starts_with('\t') || text.starts_with('\r') ||
         trimmed(text).substr(0, 1).find_first_of("=+-@\n\r") == 0;
}

class CsvPrinter final : public Printer {
 public:
  explicit CsvPrinter(Output& output) : output_(output) {}

  void expect(const headwater_stream& stream, bool explained) override {
    if (view_ == view(stream.name)) return;
    if (view_) {
      refuse("--format csv holds one view, but there are {} and {}; choose one with --view", *view_,
             view(stream.name));
    }
    view_ = view(stream.name);
    output_.text() += "result_id,result_time";
    for (const headwater_field& column : headwater::Stream(stream).columns()) {
      output_.text() += ',';
      append_text(view(column.name));
    }
    if (explained) output_.text() += ",result_inputs";
    output_.end_line();
  }

  void row(const headwater_row& row) override {
    expect(*row.id.stream, false);
    append_cells(row);
    output_.end_line();
  }

  void explanation(const headwater_explanation& explanation) override {
    expect(*explanation.result->id.stream, true);
    append_cells(*explanation.result);
    std::string ids;
    for (const headwater::Row input : headwater::ExplanationView(explanation).inputs()) {
      ids.append(ids.empty() ? "" : " ").append(input.id());
    }
    output_.text() += ',';
    append_text(ids);
    output_.end_line();
  }

  void event(const headwater_event& /*event*/) override {
    refuse("a feed cannot be printed as CSV; use --format jsonl");
  }

 private:
  void append_cells(const headwater::Row row) {
    std::string& out = output_.text();
    append_text(row.id());
    out += ',';
    if (row->time != HEADWATER_NO_TIME) append_time(out, row->time);
    for (const headwater::Value value : row.values()) {
      out += ',';
      if (value.type() == HEADWATER_TEXT) {
        append_text(value.string());
      } else if (value.type() == HEADWATER_DOUBLE && value.real() == -HUGE_VAL) {
        append_text("-Infinity");
      } else {
        append_plain(out, *value);
      }
    }
  }

  // Semicolons and tabs are quoted too, since some spreadsheets split on them.
  void append_text(std::string_view text) {
    std::string& out = output_.text();
    const bool quoted = text.empty() || text.find_first_of(",;\t\"\n\r") != std::string_view::npos;
    if (quoted) out += '"';
    if (looks_like_formula(text)) out += '\'';
    for (std::size_t quote; (quote = text.find('"')) != std::string_view::npos;) {
      append_printable(out, text.substr(0, quote), "\t\n\r");
      out += "\"\"";
      text.remove_prefix(quote + 1);
    }
    append_printable(out, text, "\t\n\r");
    if (quoted) out += '"';
  }

  Output& output_;
  std::optional<std::string> view_;
};

}  // namespace

std::unique_ptr<Printer> csv_printer(Output& output) {
  return std::make_unique<CsvPrinter>(output);
}

}  // namespace hw::cli
