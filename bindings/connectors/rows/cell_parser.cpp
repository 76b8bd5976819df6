#include "bindings/connectors/rows/cell_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return equal_ignoring_case(text, word); });
}

std::string why_no_number(std::string_view text, headwater_type type) {
  std::string message = fmt::format("{} is not a {}", excerpt(text),
                                    type == HEADWATER_BIGINT    ? "BIGINT"
                                    : type == HEADWATER_DECIMAL ? "DECIMAL"
                                                                : "DOUBLE PRECISION");
  bool advised = false;
  for (const char decimal : {'.', ','}) {
    NumberParser stated(decimal, NumberParser::Mark::stated);
    if (type == HEADWATER_BIGINT ? !stated.integer(text) : !stated.digits(text)) continue;
    message +=
        fmt::format("{} --decimal '{}'", advised ? " or" : "; say how to read it with", decimal);
    advised = true;
  }
  if (!advised && type == HEADWATER_BIGINT && NumberParser().real(text)) {
    message += ", which is a whole number of 64 bits; declare the column DOUBLE PRECISION or TEXT";
  }
  return message;
}

}  // namespace

bool spells_null(std::string_view text) {
  return text.empty() || is_one_of(text, {"NA", "null", "N/A", "\\N"});
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (is_one_of(text, {"true", "t", "yes", "y", "on", "1"})) return true;
  if (is_one_of(text, {"false", "f", "no", "n", "off", "0"})) return false;
  return std::nullopt;
}

CellParser::CellParser(Table table, NumberParser numbers)
    : table_(std::make_shared<const Table>(std::move(table))), numbers_(std::move(numbers)) {
  for (const TableColumn& column : table_->columns) {
    time_indexes_.push_back(times_.size());
    if (column.type != HEADWATER_TIMESTAMP) continue;
    times_.emplace_back(column.times, table_->name + '.' + column.name);
    depends_on_order_ |= times_.back().local_times().depends_on_order();
  }
}

std::string CellParser::learnt() const {
  std::string text;
  if (!depends_on_order_) return text;
  for (const TimeParser& times : times_) {
    const auto& [last, before_last, last_count, before_last_count] = times.local_times().history();
    text += fmt::format("{} {} {} {} ", last, before_last, last_count, before_last_count);
  }
  return text;
}

std::string_view CellParser::recall(std::string_view learnt) {
  const auto take = [&](auto& number) {
    const auto [end, error] = std::from_chars(learnt.begin(), learnt.end(), number);
    if (error == std::errc() && end != learnt.end()) learnt = {end + 1, learnt.end()};
  };
  if (!depends_on_order_) return learnt;
  for (TimeParser& times : times_) {
    LocalTimes::History& history = times.local_times().history();
    take(history.last);
    take(history.before_last);
    take(history.last_count);
    take(history.before_last_count);
  }
  return learnt;
}

bool CellParser::parse(std::string_view text, std::size_t column, RowBatch& batch,
                       std::size_t row) {
  ColumnCells& cells = batch.column(column);
  if (cells.type() == HEADWATER_TEXT) {
    const bool is_null =
        table_->columns[column].is_json ? spells_null(trimmed(text)) : text.empty();
    if (!is_null && text != table_->null_text) {
      cells.set_text(row, text);
      return is_utf8(text);
    }
  } else if (cells.type() == HEADWATER_BYTEA) {
    if (!spells_null(text)) return parse_bytes(text, cells, row);
  } else {
    text = trimmed(text);
    if (parse_value(text, column, cells, row)) return true;
    if (!spells_null(text) && text != table_->null_text) return false;
  }
  cells.set_null(row);
  return std::cmp_not_equal(column, table_->time_column);
}

bool CellParser::parse_value(std::string_view text, std::size_t column, ColumnCells& cells,
                             std::size_t row) {
  if (text.empty()) return false;
  if (cells.type() == HEADWATER_DOUBLE) {
    const auto value = numbers_.real(text);
    if (value) cells.set_real(row, *value);
    return value.has_value();
  }
  if (cells.type() == HEADWATER_DECIMAL) {
    const auto value = numbers_.digits(text);
    if (value) cells.set_text(row, *value);
    return value.has_value();
  }
  if (cells.type() == HEADWATER_BOOLEAN) {
    const auto value = parse_boolean(text);
    if (value) cells.set_boolean(row, *value);
    return value.has_value();
  }
  const auto value = cells.type() == HEADWATER_TIMESTAMP ? times_[time_indexes_[column]].parse(text)
                                                         : numbers_.integer(text);
  if (value) cells.set_integer(row, *value);
  return value.has_value();
}

bool CellParser::parse_bytes(std::string_view text, ColumnCells& cells, std::size_t row) {
  if (text.starts_with("\\x")) {
    if (text.size() % 2 != 0) return false;
    bytes_.clear();
    for (const char* at = text.begin() + 2; at != text.end(); at += 2) {
      unsigned char byte = 0;
      if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return false;
      bytes_ += static_cast<char>(byte);
    }
    text = bytes_;
  }
  cells.set_text(row, text);
  return true;
}

Problem CellParser::why_not(std::string_view text, std::size_t column) const {
  const auto& [name, type, field, time_options, is_json] = table_->columns[column];
  if (!is_utf8(text) && type != HEADWATER_BYTEA) {
    return {fmt::format("{} is not UTF-8; name the file's encoding, as in --encoding windows-1252",
                        excerpt(text)),
            name};
  }
  text = trimmed(text);
  switch (type) {
    case HEADWATER_TIMESTAMP:
      return {spells_null(text) ? "the event time is missing" : times(column).why_not(text), name};
    case HEADWATER_BOOLEAN:
      return {excerpt(text) + " is not a BOOLEAN, such as true or false", name};
    case HEADWATER_BYTEA:
      return {excerpt(text) + " is not a BYTEA: pairs of hexadecimal digits must follow \\x", name};
    default:
      return {why_no_number(text, type), name};
  }
}

}  // namespace hw::connectors
