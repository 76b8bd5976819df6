#pragma once

#include "runtime/print/json_printer.hpp"
#include "runtime/print/text_printer.hpp"
#include "runtime/questions/findings.hpp"
#include "runtime/questions/summary.hpp"

namespace hw::questions {

void print_finding(print::TextPrinter& printer, const Finding& finding);
void print_finding(print::JsonPrinter& printer, const Finding& finding);

void print_summary(print::TextPrinter& printer, const Summary& summary,
                   const ExplanationCursor& why);
void print_summary(print::JsonPrinter& printer, const Summary& summary,
                   const ExplanationCursor& why);
void print_deciding(print::TextPrinter& printer, std::span<const Deciding> deciding,
                    const ExplanationCursor& why);

// ---- Parts of those

// A user's text, made safe for a terminal.
inline void add_text(print::OutputBuffer& out, std::string_view text) {
  out.add_with([&](std::string& to) { append_printable(to, text); });
}

// An indented line for each of the first few of `count` inputs.
template <class InputAt>
void list_inputs(print::TextPrinter& printer, std::size_t count, std::size_t lines,
                 InputAt input_at) {
  const std::size_t shown = printer.shown_of(count, lines);
  for (std::size_t i = 0; i < shown; ++i) {
    printer.out().add(i + 1 < count ? "  ├─ " : "  └─ ");
    printer.row(input_at(i));
  }
  if (shown < count) printer.out().add(fmt::format("  └─ … {} more\n", count - shown));
}

// Calls `print` for each of `count` items, as a JSON array.
template <class Print>
void json_array(print::OutputBuffer& out, std::size_t count, Print print) {
  out.add('[');
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out.add(',');
    print(i);
  }
  out.add(']');
}

inline void json_row(print::JsonPrinter& printer, const RowView& row) {
  printer.out().add('{');
  printer.members(row);
  printer.out().add('}');
}

}  // namespace hw::questions
