#include "runtime/questions/print_answers.hpp"

namespace hw::questions {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t kInputLines = 4;

std::string_view name_of(Kind kind) { return finding_name(static_cast<std::uint32_t>(kind)); }

// A term may span lines.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char one) { return one == '\n' || one == '\r' || one == '\t'; }, ' ');
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  return text;
}

void print_verdict(print::TextPrinter& printer, const Finding::Key& key, const RowShape& shape,
                   const RowView& row) {
  print::OutputBuffer& out = printer.out();
  if (key.condition.empty()) {
    add_text(out, key.kind == Kind::result     ? "this row matches"
                  : key.kind == Kind::rejected ? "rejected as " + key.message
                  : key.kind == Kind::waiting  ? "still waiting, as " + key.message
                                               : on_one_line(key.message));
    return;
  }
  add_text(out, on_one_line(key.condition));
  out.add(shape.compared.empty() ? " was not true" : " was ");
  for (const std::size_t column : shape.compared) {
    if (column != shape.compared[0]) out.add(" against ");
    printer.value(row.columns[column], row.row);
  }
}

void print_cells(print::TextPrinter& printer, const Finding::Key& key, const RowShape& shape,
                 const RowView& row) {
  print::OutputBuffer& out = printer.out();
  if (key.kind == Kind::rejected) {
    out.add(": ");
    return add_text(out, row.columns[0].at<std::string_view>(row.row));
  }
  std::string_view separator = key.kind == Kind::result ? ": " : ", for ";
  for (std::size_t column = 0; column < shape.columns.size(); ++column) {
    if (std::ranges::count(shape.compared, column) + std::ranges::count(shape.repeats, column) > 0)
      continue;
    out.add(std::exchange(separator, " "));
    add_text(out, shape.columns[column].name + '=');
    printer.value(row.columns[column], row.row);
  }
}

void print_optional(print::JsonPrinter& printer, std::string_view text) {
  text.empty() ? printer.out().add("null") : printer.string(text);
}

}  // namespace

void print_finding(print::TextPrinter& printer, const Finding& finding) {
  print::OutputBuffer& out = printer.out();
  const Finding::Key& key = finding.key;
  if (key.kind == Kind::absent) {
    add_text(out, key.view + ": " + key.message);
    out.add('\n');
  }
  ExplanationCursor why;
  for (const FoundRow& row : finding.rows) {
    why.open(*row.explained);
    why.next();
    add_text(out, key.view + ": ");
    print_verdict(printer, key, *row.shape, why.result());
    print_cells(printer, key, *row.shape, why.result());
    out.add('\n');
    list_inputs(printer, why.input_count(), kInputLines,
                [&](std::size_t i) { return why.input(i); });
  }
  if (finding.count > finding.rows.size()) {
    add_text(out, fmt::format("{}: … and {} more {}", key.view, finding.count - finding.rows.size(),
                              name_of(key.kind)));
    out.add(" (--all shows every row)\n");
  }
  out.add('\n');
}

void print_finding(print::JsonPrinter& printer, const Finding& finding) {
  print::OutputBuffer& out = printer.out();
  out.add(fmt::format(R"({{"finding":"{}","view":)", name_of(finding.key.kind)));
  printer.string(finding.key.view);
  out.add(R"(,"condition":)");
  print_optional(printer, finding.key.condition);
  out.add(R"(,"message":)");
  print_optional(printer, finding.key.message);
  out.add(fmt::format(R"(,"count":{},"rows":)", finding.count));
  ExplanationCursor why;
  json_array(out, finding.rows.size(), [&](std::size_t i) {
    why.open(*finding.rows[i].explained);
    why.next();
    const RowView row = why.result();
    out.add(R"({"time":)");
    printer.time(row.time);
    out.add(R"(,"row":{)");
    for (std::size_t column = 0; column < row.stream->columns.size(); ++column) {
      if (column > 0) out.add(',');
      printer.string(row.stream->columns[column].name);
      out.add(':');
      printer.value(row.columns[column], row.row);
    }
    out.add(R"(},"inputs":)");
    json_array(out, why.input_count(),
               [&](std::size_t input) { json_row(printer, why.input(input)); });
    out.add('}');
  });
  out.add("}\n");
}

}  // namespace hw::questions
