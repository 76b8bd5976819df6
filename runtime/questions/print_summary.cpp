#include "runtime/questions/print_answers.hpp"

namespace hw::questions {
namespace {

constexpr std::size_t kDecidingLines = 6;

void print_column(print::TextPrinter& printer, const Field& field, const ColumnSummary& column) {
  print::OutputBuffer& out = printer.out();
  add_text(out, "  " + field.name);
  std::string_view separator = ": ";
  if (column.range.size() > 0) {
    out.add(std::exchange(separator, "; "));
    printer.value(column.range.view(), 0);
    out.add(" to ");
    printer.value(column.range.view(), 1);
  }
  for (std::size_t i = 0; i < column.counts.size(); ++i) {
    out.add(i == 0 ? std::exchange(separator, "; ") : ", ");
    printer.value(column.commonest.view(), i);
    out.add(fmt::format(" in {}", column.counts[i]));
  }
  if (column.nulls > 0) out.add(fmt::format("{}NULL in {}", separator, column.nulls));
  out.add('\n');
}

void print_column(print::JsonPrinter& printer, const Field& field, const ColumnSummary& column) {
  print::OutputBuffer& out = printer.out();
  out.add(R"({"column":)");
  printer.string(field.name);
  out.add(fmt::format(R"(,"nulls":{})", column.nulls));
  for (std::size_t i = 0; i < column.range.size(); ++i) {
    out.add(i == 0 ? R"(,"min":)" : R"(,"max":)");
    printer.value(column.range.view(), i);
  }
  out.add(R"(,"commonest":)");
  json_array(out, column.counts.size(), [&](std::size_t i) {
    out.add(R"({"value":)");
    printer.value(column.commonest.view(), i);
    out.add(fmt::format(R"(,"count":{}}})", column.counts[i]));
  });
  out.add('}');
}

void print_table(print::JsonPrinter& printer, const TableInputs& own) {
  print::OutputBuffer& out = printer.out();
  out.add(R"({"table":)");
  printer.string(own.table.name);
  out.add(fmt::format(R"(,"count":{},"first":)", own.count));
  printer.time(own.times.is_empty() ? kNoTime : own.times.first);
  out.add(R"(,"last":)");
  printer.time(own.times.last);
  out.add(R"(,"columns":)");
  json_array(out, own.columns.size(),
             [&](std::size_t i) { print_column(printer, own.table.columns[i], own.columns[i]); });
  out.add('}');
}

}  // namespace

void print_deciding(print::TextPrinter& printer, std::span<const Deciding> deciding,
                    const ExplanationCursor& why) {
  for (const Deciding& each : deciding) {
    add_text(printer.out(), fmt::format("{}: {} was decided by {}", each.view, each.aggregate,
                                        counted(each.inputs.size(), "input")));
    printer.out().add('\n');
    list_inputs(printer, each.inputs.size(), kDecidingLines,
                [&](std::size_t i) { return why.input(each.inputs[i]); });
  }
  if (!deciding.empty()) printer.out().add('\n');
}

void print_summary(print::TextPrinter& printer, const Summary& summary,
                   const ExplanationCursor& why) {
  print::OutputBuffer& out = printer.out();
  printer.row(why.result());
  out.add('\n');
  print_deciding(printer, summary.deciding, why);
  for (const Trait& trait : summary.traits) {
    const Stream& table = summary.tables[trait.table].table;
    add_text(out, fmt::format("{}: {:.0f}% of these have {} ", table.name, 100 * trait.share,
                              table.columns[trait.column].name));
    printer.value(trait.value.view(), 0);
    out.add(fmt::format(", against {:.0f}% of the rest\n", 100 * trait.share_elsewhere));
  }
  if (!summary.traits.empty()) out.add('\n');
  for (const TableInputs& own : summary.tables) {
    add_text(out, fmt::format("{}: {}", own.table.name, counted(own.count, "input")));
    out.add('\n');
    for (std::size_t i = 0; i < own.columns.size(); ++i)
      print_column(printer, own.table.columns[i], own.columns[i]);
  }
  for (const std::string& note : summary.notes) {
    add_text(out, "(" + note + ")");
    out.add('\n');
  }
}

void print_summary(print::JsonPrinter& printer, const Summary& summary,
                   const ExplanationCursor& why) {
  print::OutputBuffer& out = printer.out();
  out.add('{');
  printer.members(why.result());
  out.add(R"(,"deciding":)");
  json_array(out, summary.deciding.size(), [&](std::size_t i) {
    const Deciding& each = summary.deciding[i];
    out.add(R"({"view":)");
    printer.string(each.view);
    out.add(R"(,"aggregate":)");
    printer.string(each.aggregate);
    out.add(R"(,"inputs":)");
    json_array(out, each.inputs.size(),
               [&](std::size_t input) { json_row(printer, why.input(each.inputs[input])); });
    out.add('}');
  });
  out.add(R"(,"tables":)");
  json_array(out, summary.tables.size(),
             [&](std::size_t i) { print_table(printer, summary.tables[i]); });
  out.add(R"(,"traits":)");
  json_array(out, summary.traits.size(), [&](std::size_t i) {
    const Trait& trait = summary.traits[i];
    const Stream& table = summary.tables[trait.table].table;
    out.add(R"({"table":)");
    printer.string(table.name);
    out.add(R"(,"column":)");
    printer.string(table.columns[trait.column].name);
    out.add(R"(,"value":)");
    printer.value(trait.value.view(), 0);
    out.add(R"(,"share":)");
    out.add_real(trait.share);
    out.add(R"(,"share_elsewhere":)");
    out.add_real(trait.share_elsewhere);
    out.add('}');
  });
  out.add(R"(,"notes":)");
  json_array(out, summary.notes.size(), [&](std::size_t i) { printer.string(summary.notes[i]); });
  out.add("}\n");
}

}  // namespace hw::questions
