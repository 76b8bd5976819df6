#include "capi/src/print/row_reader.hpp"

#include <algorithm>
#include <utility>

#include "capi/src/guard.hpp"
#include "capi/src/rows.hpp"

namespace hw::capi {
namespace {

bool is_copy_of(const Stream& stream, const headwater_stream& given) {
  const auto is_same = [](const Field& field, const headwater_field& other) {
    return field.type == static_cast<Type>(other.type) && field.digits.packed() == other.reserved &&
           field.name == bytes_of(other.name, "a column's name");
  };
  return stream.name == bytes_of(given.name, "a stream's name") &&
         stream.time_column == given.time_column &&
         std::ranges::equal(stream.columns, array_of(given.columns, given.column_count, "columns"),
                            is_same);
}

void check_time_column(const Stream& table) {
  if (table.time_column < 0) return;
  if (std::cmp_less(table.time_column, table.columns.size()) &&
      table.columns[table.time_column].type == Type::timestamp) {
    return;
  }
  fail(Code::invalid_argument, "the time column of {} is not a TIMESTAMP column", table.name);
}

bool lies_in(const headwater_row* first, std::size_t count, const headwater_row* row) {
  return !std::less()(row, first) && std::less()(row, first + count);
}

}  // namespace

RowView RowReader::read(const headwater_row& row) {
  const headwater_stream& given = required(row.id.stream, "a row's stream");
  if (!is_copy_of(stream_, given)) stream_ = stream_of(given);
  const std::span values = array_of(row.values, given.column_count, "values");
  // A rejected row has BYTEA for text that is not UTF-8, and TEXT for a DECIMAL that is no number.
  retyped_.assign(values.begin(), values.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type type = stream_.columns[i].type;
    if (values[i].type == HEADWATER_DECIMAL && !digits_of(bytes_of(values[i].text, "a cell"))) {
      fail(Code::invalid_argument, "{} is not a DECIMAL's digits", stream_.columns[i].name);
    }
    if ((values[i].type == HEADWATER_BYTEA && has_offsets(type)) ||
        (values[i].type == HEADWATER_TEXT && type == Type::decimal)) {
      retyped_[i].type = static_cast<headwater_type>(type);
    }
  }
  read_row(retyped_.data(), retyped_.size(), stream_, cells_);

  parts_.resize(values.size());
  columns_.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& cell = cells_[i];
    if (cell.bytes.size() > UINT32_MAX) fail(Code::limit, "a cell holds less than 4 GiB");
    parts_[i] = {{0, static_cast<std::uint32_t>(cell.bytes.size())}, cell.integer != 0};
    const void* bytes = &cell.integer;
    if (cell.type == Type::boolean) bytes = &parts_[i].boolean;
    if (cell.type == Type::real) bytes = &cell.real;
    if (has_offsets(cell.type)) bytes = cell.bytes.data();
    columns_[i] = {static_cast<Type>(values[i].type), bytes, parts_[i].offsets};
  }
  return {&stream_, row.id.partition, row.id.number, row.time, columns_.data(), 0};
}

const Explanations& RowReader::read(const headwater_explanation& why) {
  streams_.clear();
  const std::span steps = array_of(why.steps, why.step_count, "steps");
  const std::span inputs = array_of(why.inputs, why.input_count, "inputs");
  const headwater_row& result = required(why.result, "result");
  const Stream& output = read_ancestor(result, false);
  builder_.begin(output, result.id.number, result.time, cells_);
  add_parents(result, why);
  for (const headwater_row& step : steps) {
    const Stream& view = read_ancestor(step, false);
    builder_.add_step(view, step.time, cells_);
    add_parents(step, why);
  }
  for (const headwater_row& input : inputs) {
    const Stream& table = read_ancestor(input, true);
    builder_.add_input(table, input.id.partition, input.id.number);
    builder_.add_input_cells(table, cells_);
  }
  return builder_.finish();
}

const Stream& RowReader::read_ancestor(const headwater_row& row, bool is_input) {
  const auto [entry, is_new] = streams_.try_emplace({row.id.stream, is_input});
  Stream& stream = entry->second;
  if (is_new) {
    stream = stream_of(required(row.id.stream, "a row's stream"));
    stream.index = streams_.size() - 1;
    check_time_column(stream);
  }
  read_row(row.values, stream.columns.size(), stream, cells_);
  return stream;
}

void RowReader::add_parents(const headwater_row& row, const headwater_explanation& why) {
  parent_steps_.clear();
  parent_inputs_.clear();
  for (const headwater_row* parent : array_of(row.parents, row.parent_count, "parents")) {
    if (lies_in(why.steps, why.step_count, parent)) {
      parent_steps_.push_back(parent - why.steps);
    } else if (lies_in(why.inputs, why.input_count, parent)) {
      parent_inputs_.push_back(parent - why.inputs);
    } else {
      fail(Code::invalid_argument, "a parent is none of the explanation's steps and inputs");
    }
  }
  builder_.add_parents(parent_steps_, parent_inputs_);
}

}  // namespace hw::capi
