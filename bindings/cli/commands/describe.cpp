#include <algorithm>
#include <chrono>
#include <set>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"
#include "bindings/connectors/time/epoch_numbers.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kLongestName = 63;

// The words that PostgreSQL's grammar does not take as a column's name.
constexpr std::string_view kReserved =
    " all analyse analyze and any array as asc asymmetric authorization binary both case cast check"
    " collate collation column concurrently constraint create cross current_catalog current_date"
    " current_role current_schema current_time current_timestamp current_user default deferrable"
    " desc distinct do else end except false fetch for foreign freeze from full grant group having"
    " ilike in initially inner intersect into is isnull join lateral leading left like limit"
    " localtime localtimestamp natural not notnull null offset on only or order outer overlaps"
    " placing primary references returning right select session_user similar some symmetric table"
    " tablesample then to trailing true union unique user using variadic verbose when where window"
    " with ";

// In snake case, which still matches the field.
std::string sql_name(std::string_view field) {
  std::string name;
  char previous = 0;
  for (const char byte : trimmed(field)) {
    if (loose_name({&byte, 1}).empty()) {
      if (!name.empty() && name.back() != '_') name += '_';
    } else {
      if (to_lower(byte) != byte && previous >= 'a' && previous <= 'z') name += '_';
      name += to_lower(byte);
    }
    previous = byte;
  }
  for (std::size_t at; (at = name.find("\u00A0")) != std::string::npos;)
    name.replace(at, 2, 1, '_');
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::string quoted_if_needed(const std::string& name) {
  if (!is_digit(name[0]) && kReserved.find(' ' + name + ' ') == std::string_view::npos) return name;
  return '"' + name + '"';
}

std::string table_name(const DescribeArguments& arguments) {
  std::string_view name = arguments.table;
  if (name.empty()) {
    name = std::string_view(arguments.path).substr(arguments.path.rfind('/') + 1);
    name = name.substr(0, name.find('.'));
  }
  const std::string usable(cut_to(is_utf8(name) ? sql_name(name) : "", kLongestName));
  return quoted_if_needed(usable.empty() ? "input" : usable);
}

// Neither the unit of a number nor the order of day and month is guessed.
std::string time_advice(const ColumnGuess& column, const std::string& name) {
  const std::string& example = column.example();
  const std::string start =
      fmt::format("If {} ({}) is a time, make it a TIMESTAMP and add ", name, excerpt(example));
  if (column.type() == HEADWATER_TEXT) {
    const bool like_date = !example.empty() && is_digit(example[0]) &&
                           std::count_if(example.begin(), example.end(), [](char byte) {
                             return byte == '/' || byte == '.' || byte == '-';
                           }) >= 2;
    return like_date ? start + "its time_format, such as '%d/%m/%Y %H:%M'." : "";
  }
  for (const char* unit : {"s", "ms", "us", "ns"}) {
    const auto time = EpochNumbers(unit).parse(example);
    if (column.type() != HEADWATER_TIMESTAMP && time > 1'000'000'000'000'000 &&
        time < 4'000'000'000'000'000) {
      return fmt::format("{}its time_unit; '{}' would make it {}.", start, unit,
                         format_time(*time));
    }
  }
  return {};
}

class Description {
 public:
  explicit Description(const InferredSchema& schema) : schema_(schema) {
    note(fmt::format("From {}{}.", schema.rows == kMostSampledRows ? "the first " : "",
                     counted(schema.rows, "row")));
    if (schema.unreadable_rows > 0) {
      note(counted(schema.unreadable_rows, "other row") + " could not be read.");
    }
    if (schema.headless) note("The file has no header, so run it with --header none.");
    std::multiset<std::string> loose_names;
    for (const ColumnGuess& column : schema.columns) loose_names.insert(loose_name(column.field()));
    for (const ColumnGuess& column : schema.columns) {
      add_column(column, loose_names.count(loose_name(column.field())) == 1);
    }
    if (!has_event_time_) note("Without an event_time option, this is a lookup table.");
    if (!null_text_.empty()) add_option("null_text", null_text_);
  }

  std::string sql(const std::string& table) const {
    return fmt::format("{}CREATE TABLE {} ({}\n){};\n", notes_, table, columns_,
                       options_.empty() ? "" : " WITH (" + options_ + ")");
  }

 private:
  void note(std::string_view text) {
    append_printable(notes_ += "-- ", text);
    notes_ += '\n';
  }

  void add_option(std::string_view name, std::string_view value) {
    options_ += fmt::format("{}{} = '{}'", options_.empty() ? "" : ", ", name, value);
  }

  void add_column(const ColumnGuess& column, bool distinct) {
    const std::string name = sql_name(column.field());
    std::string printable;
    append_printable(printable, name);
    if (name.empty() || !distinct || name.size() > kLongestName || printable != name) {
      if (column.field().empty()) return;
      return note(fmt::format("{} is left out; give it a column with --field COLUMN=NAME.",
                              excerpt(column.field())));
    }
    columns_ += fmt::format("{}\n  {} {}", columns_.empty() ? "" : ",", quoted_if_needed(name),
                            type_name(column.type()));
    if (column.type() == HEADWATER_TEXT && null_text_.empty() && !schema_.has_null_literal) {
      null_text_ = column.null_text();
    }
    if (const std::string advice = time_advice(column, name); !advice.empty()) note(advice);
    if (column.type() == HEADWATER_TIMESTAMP && column.count() == schema_.rows &&
        !has_event_time_) {
      add_event_time(column, name);
    }
  }

  void add_event_time(const ColumnGuess& column, const std::string& name) {
    has_event_time_ = true;
    add_option("event_time", name);
    if (column.disorder() > 0) {
      add_option("lateness", format_duration(column.disorder()));
      note("Rows are out of order. With --sort, they would need no lateness.");
    }
    if (headwater::Time(headwater::Duration(column.latest())) > std::chrono::system_clock::now()) {
      add_option("max_future", "off");
    }
  }

  const InferredSchema& schema_;
  std::string notes_;
  std::string columns_;
  std::string options_;
  std::string null_text_;
  bool has_event_time_ = false;
};

}  // namespace

int describe(const DescribeArguments& arguments) {
  const std::vector<Table> tables{{.name = table_name(arguments)}};
  const InferredSchema found =
      infer_schema(arguments.path, file_options(arguments.files, tables, tables[0]));
  Output output;
  output.text() = Description(found).sql(tables[0].name);
  output.flush();
  return 0;
}

}  // namespace hw::cli
