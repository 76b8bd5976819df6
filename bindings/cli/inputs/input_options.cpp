#include "bindings/cli/inputs/input_options.hpp"

#include <charconv>
#include <optional>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::cli {
namespace {

using headwater::view;

void rename_field(std::vector<Table>& tables, std::string_view flag) {
  const std::size_t equals = flag.find('=');
  if (equals == std::string_view::npos) refuse("--field {} must be [TABLE.]COLUMN=NAME", flag);
  const std::string_view target = flag.substr(0, equals);
  bool found = false;
  for (Table& table : tables) {
    for (TableColumn& column : table.columns) {
      if (equal_ignoring_case(target, column.name) ||
          equal_ignoring_case(target, table.name + '.' + column.name)) {
        column.field = flag.substr(equals + 1);
        found = true;
      }
    }
  }
  if (!found) refuse("--field {}: no table has the column {}", flag, target);
}

char parse_delimiter(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text[0] == '"' || is_line_end(text[0]) || !is_utf8(text)) {
    refuse("--delimiter must be one character other than a quote, or tab; not {}", excerpt(text));
  }
  return text[0];
}

std::optional<char> parse_mark(std::string_view text, std::string_view flag) {
  if (text == "none") return std::nullopt;
  if (text.size() != 1 || text[0] <= ' ' || text[0] > '~' || !loose_name(text).empty()) {
    refuse("{} must be one punctuation mark, or none; not {}", flag, excerpt(text));
  }
  return text[0];
}

void check_quoting(FileOptions& options) {
  auto& [quote, escape] = options.quoting;
  if (escape == quote) escape.reset();  // which is how a quote is escaped anyway
  const std::string_view delimiters =
      options.delimiter != 0 ? std::string_view(&options.delimiter, 1) : ",;|";
  for (const std::optional<char> mark : {quote, escape}) {
    if (!mark || delimiters.find(*mark) == std::string_view::npos) continue;
    refuse("'{}' cannot both quote or escape cells and separate them; give another --delimiter",
           *mark);
  }
}

TimeOptions time_options(const headwater::Pipeline& pipeline, const std::string& table,
                         const std::string& column) {
  const auto option = [&](std::string_view name) {
    return std::string(pipeline.table_option(table, fmt::format("{}.{}", column, name)));
  };
  return {option("time_unit"),
          option("time_format"),
          option("time_zone"),
          option("time_year"),
          option("repeated_hour"),
          parse_duration(pipeline.table_option(table, "lateness")).value_or(0)};
}

std::uint64_t parse_header(std::string_view text) {
  if (text == "none") return FileOptions::kNoHeader;
  std::uint64_t line = 0;
  if (std::from_chars(text.begin(), text.end(), line).ptr != text.end() || line == 0) {
    refuse("--header must be the number of a line, or none; not {}", excerpt(text));
  }
  return line;
}

}  // namespace

std::string describe(const FileFlags& flags) {
  std::string text;
  for (const auto& [name, values] :
       {std::pair("decimal", flags.decimal), std::pair("delimiter", flags.delimiter),
        std::pair("encoding", flags.encoding), std::pair("escape", flags.escape),
        std::pair("field", flags.fields), std::pair("header", flags.header),
        std::pair("input-format", flags.format), std::pair("quote", flags.quote)}) {
    for (const std::string& value : values) text += fmt::format(" --{} {}", name, value);
  }
  return text.empty() ? "none" : text.substr(1);
}

std::vector<Table> tables_of(const headwater::Pipeline& pipeline, const FileFlags& flags) {
  std::vector<Table> tables;
  for (const headwater::Stream stream : pipeline.streams()) {
    if (stream->kind != HEADWATER_TABLE) continue;
    Table& table = tables.emplace_back();
    table.name = stream.name();
    if (stream->time_column >= 0) table.time_column = Table::kGeneratedTime;
    for (const headwater_field& column : stream.columns()) {
      const std::string name(view(column.name));
      const auto is = [&](const char* option) {
        return pipeline.table_option(table.name, name + option) == "true";
      };
      if (is(".generated")) continue;
      if (&column - stream->columns == stream->time_column)
        table.time_column = static_cast<int>(table.columns.size());
      table.columns.push_back(
          {.name = name, .type = column.type, .field = name, .is_json = is(".json")});
      if (column.type != HEADWATER_TIMESTAMP) continue;
      table.columns.back().times = time_options(pipeline, table.name, name);
    }
    table.null_text = pipeline.table_option(table.name, "null_text");
  }
  for (const std::string& field : flags.fields) rename_field(tables, field);
  return tables;
}

const Table& table_named(const std::vector<Table>& tables, std::string_view name,
                         std::string_view flag) {
  const Table* similar = nullptr;
  std::string names;
  for (const Table& table : tables) {
    if (table.name == name) return table;
    if (equal_ignoring_case(table.name, name)) similar = &table;
    names.append(names.empty() ? "" : ", ").append(table.name);
  }
  if (similar == nullptr) refuse("{}: there is no table {}; the query has {}", flag, name, names);
  return *similar;
}

std::optional<std::string> value_for(const std::vector<std::string>& values, std::string_view flag,
                                     const std::vector<Table>& tables, const Table& table) {
  std::optional<std::string> general, particular;
  for (const std::string& value : values) {
    const std::size_t equals = value.find('=');
    if (equals == std::string::npos || equals == 0) {
      general = value;
    } else if (&table_named(tables, value.substr(0, equals), flag) == &table) {
      particular = value.substr(equals + 1);
    }
  }
  return particular ? particular : general;
}

FileOptions file_options(const FileFlags& flags, const std::vector<Table>& tables,
                         const Table& table) {
  const auto chosen = [&](const std::vector<std::string>& values, std::string_view flag) {
    return value_for(values, flag, tables, table);
  };

  FileOptions options;
  if (const auto format = chosen(flags.format, "--input-format")) {
    if (format_named(*format) == nullptr) {
      refuse("--input-format must be {}; not {}", format_names(), excerpt(*format));
    }
    options.format = *format;
  }
  if (const auto delimiter = chosen(flags.delimiter, "--delimiter")) {
    options.delimiter = parse_delimiter(*delimiter);
  }
  if (const auto quote = chosen(flags.quote, "--quote")) {
    options.quoting.quote = parse_mark(*quote, "--quote");
  }
  if (const auto escape = chosen(flags.escape, "--escape")) {
    options.quoting.escape = parse_mark(*escape, "--escape");
  }
  check_quoting(options);
  if (const auto decimal = chosen(flags.decimal, "--decimal")) {
    if (decimal != "." && decimal != ",") refuse("--decimal must be '.' or ','");
    options.decimal = decimal->front();
  }
  if (const auto header = chosen(flags.header, "--header")) {
    options.header_line = parse_header(*header);
  }
  options.encoding = chosen(flags.encoding, "--encoding").value_or("");
  return options;
}

}  // namespace hw::cli
