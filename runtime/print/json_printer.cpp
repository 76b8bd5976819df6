#include "runtime/print/json_printer.hpp"

#include <cmath>

namespace hw::print {

JsonPrinter::Labels::Labels(const Stream& stream) {
  std::string name;
  append_json_escaped(name, stream.name);
  id = Label('"' + name);
  object = Label(R"({"id":")" + name);
  view = Label(R"(,"view":")" + name + '"');
  for (const Field& field : stream.columns) {
    std::string key = columns.empty() ? "" : ",";
    append_json_string(key, field.name);
    columns.emplace_back(key + ':');
  }
}

void JsonPrinter::row(const RowView& row) {
  out_.add('{');
  members(row);
  out_.add("}\n");
}

void JsonPrinter::explanation(const ExplanationCursor& why) {
  out_.add('{');
  members(why);
  out_.add("}\n");
}

void JsonPrinter::members(const ExplanationCursor& why) {
  members(why.result());
  out_.add(R"(,"inputs":[)");
  for (const ExplanationCursor::InputRun& run : why.input_runs()) inputs(run);
  out_.add(']');
  parents_and_steps(why);
}

// Most of an explanation's text comes from this loop and that of `input_ids`.
[[gnu::flatten]] void JsonPrinter::inputs(const ExplanationCursor::InputRun& run) {
  const Labels& labels = labels_.of(*run.table);
  for (std::size_t i = 0; i < run.numbers.size(); ++i) {
    const RowView input = run.input(i);
    if (run.first_position + i > 0) out_.add(',');
    out_.add(labels.object);
    out_.add_id_suffix(input.partition, input.number);
    out_.add('"');
    time_and_cells(input, labels);
    out_.add('}');
  }
}

[[gnu::flatten, gnu::noinline]] void JsonPrinter::input_ids(const ExplanationCursor& why) {
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    const Label& table = labels_.of(*run.table).id;
    for (std::size_t i = 0; i < run.numbers.size(); ++i) {
      if (run.first_position + i > 0) out_.add(',');
      out_.add(table);
      out_.add_id_suffix(run.partition, run.numbers[i]);
      out_.add('"');
    }
  }
}

[[gnu::flatten, gnu::noinline]] void JsonPrinter::members(const RowView& row) {
  out_.add(R"("id":)");
  id(*row.stream, row.partition, row.number);
  time_and_cells(row, labels_.of(*row.stream));
}

// A step's id has a '#', so that it cannot be taken for a result of its view.
[[gnu::flatten]] void JsonPrinter::parents_and_steps(const ExplanationCursor& why) {
  parents(why, why.result_parents());
  out_.add(R"(,"steps":[)");
  for (std::size_t position = 0; position < why.step_count(); ++position) {
    const RowView step = why.step(position);
    const Labels& labels = labels_.of(*step.stream);
    if (position > 0) out_.add(',');
    out_.add(R"({"id":)");
    id(*step.stream, 0, step.number, '#');
    out_.add(labels.view);
    time_and_cells(step, labels);
    parents(why, why.step_parents(position));
    out_.add('}');
  }
  out_.add(']');
}

[[gnu::flatten, gnu::noinline]] void JsonPrinter::parents(
    const ExplanationCursor& why, const ExplanationCursor::Parents& parents) {
  out_.add(R"(,"parents":[)");
  if (parents.inputs == nullptr && parents.input_count > 0) {
    input_ids(why);
    return out_.add(']');
  }
  for (std::size_t i = 0; i < parents.steps.size(); ++i) {
    if (i > 0) out_.add(',');
    id(why.step_view(parents.steps[i]), 0, parents.steps[i] + 1, '#');
  }
  for (std::size_t i = 0; i < parents.input_count; ++i) {
    if (parents.steps.size() + i > 0) out_.add(',');
    const std::size_t position = parents.input(i);
    const ExplanationCursor::InputRun& run = why.run_of(position);
    id(*run.table, run.partition, run.numbers[position - run.first_position]);
  }
  out_.add(']');
}

void JsonPrinter::id(const Stream& stream, std::uint32_t partition, std::uint64_t number,
                     char separator) {
  out_.add(labels_.of(stream).id);
  out_.add_id_suffix(partition, number, separator);
  out_.add('"');
}

void JsonPrinter::time(Time time) {
  if (time == kNoTime) return out_.add("null");
  out_.add('"');
  out_.add_time(time);
  out_.add('"');
}

[[gnu::noinline]] void JsonPrinter::string(std::string_view text) {
  out_.add('"');
  if (needs_no_escapes(text)) {
    out_.add(text);
  } else {
    out_.add_with([&](std::string& to) { append_json_escaped(to, text); });
  }
  out_.add('"');
}

void JsonPrinter::time_and_cells(const RowView& row, const Labels& labels) {
  out_.add(R"(,"time":)");
  time(row.time);
  out_.add(R"(,"row":{)");
  const ColumnView* column = row.columns;
  for (const Label& key : labels.columns) {
    out_.add(key);
    cell(*column++, row.row);
  }
  out_.add('}');
}

inline void JsonPrinter::cell(const ColumnView& column, std::size_t row) {
  switch (column.is_null(row) ? Type::null : column.type) {
    case Type::null:
      return out_.add("null");
    case Type::boolean:
      return out_.add(column.at<std::uint8_t>(row) != 0 ? "true" : "false");
    case Type::bigint:
      return out_.add_integer(column.at<std::int64_t>(row));
    case Type::decimal:
      return out_.add(column.at<std::string_view>(row));
    case Type::text:
      return string(column.at<std::string_view>(row));
    case Type::real:
      if (std::isfinite(column.at<double>(row))) return out_.add_real(column.at<double>(row));
      out_.add('"');
      out_.add_real(column.at<double>(row));
      return out_.add('"');
    case Type::bytes:
      out_.add("\"\\");
      out_.add_with([&](std::string& to) { append_hex(to, column.at<std::string_view>(row)); });
      return out_.add('"');
    case Type::timestamp:
      out_.add('"');
      out_.add_time(column.at<Time>(row));
      return out_.add('"');
  }
}

void JsonPrinter::value(const ColumnView& column, std::size_t row) { cell(column, row); }

}  // namespace hw::print
