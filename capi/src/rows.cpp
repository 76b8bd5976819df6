#include "capi/src/rows.hpp"

#include <algorithm>

#include "capi/src/guard.hpp"

namespace hw::capi {
namespace {

[[noreturn]] void refuse_cell(headwater_type type, const Field& field) {
  if (static_cast<Type>(type) == field.type)
    fail(Code::invalid_argument, "{}: `reserved` must be zero", field.name);
  fail(Code::invalid_argument, "{} is {}, but was given as {}", field.name, type_name(field.type),
       type_name(static_cast<Type>(type)));
}

void check_cell_type(headwater_type type, std::uint32_t reserved, const Field& field) {
  if (static_cast<Type>(type) != field.type || reserved != 0) refuse_cell(type, field);
}

void check_count(std::size_t count, const Stream& stream) {
  if (count == stream.columns.size()) return;
  fail(Code::invalid_argument, "{} has {} columns, but {} were given", stream.name,
       stream.columns.size(), count);
}

}  // namespace

headwater_value to_c(const Value& value) {
  return {static_cast<headwater_type>(value.type), 0, value.integer, value.real, to_c(value.bytes)};
}

headwater_column to_c(const ColumnView& column) {
  return {static_cast<headwater_type>(column.type), 0, column.values,
          has_offsets(column.type) ? column.offsets : nullptr, column.nulls};
}

Type column_type_of(headwater_type type) {
  if (type < HEADWATER_BOOLEAN || type > HEADWATER_TIMESTAMP) {
    fail(Code::invalid_argument, "{} is not the type of a column", type);
  }
  return static_cast<Type>(type);
}

Stream stream_of(const headwater_stream& given) {
  Stream stream{.name = std::string(bytes_of(given.name, "a stream's name")),
                .kind = static_cast<StreamKind>(given.kind),
                .time_column = given.time_column};
  if (given.column_count > kMaxColumns) {
    fail(Code::limit, "{} has more than {} columns", stream.name, kMaxColumns);
  }
  for (const headwater_field& field : array_of(given.columns, given.column_count, "columns")) {
    const std::string_view name = bytes_of(field.name, "a column's name");
    if (field.type == HEADWATER_DECIMAL) {
      const Digits digits = Digits::unpack(field.reserved);
      if (!digits.is_valid())
        fail(Code::invalid_argument,
             "{}: a DECIMAL needs from 1 to 38 digits, and no more after its point", name);
      stream.columns.push_back({std::string(name), Type::decimal, digits});
      continue;
    }
    if (field.reserved != 0) fail(Code::invalid_argument, "{}: `reserved` must be zero", name);
    stream.columns.push_back({std::string(name), column_type_of(field.type)});
  }
  return stream;
}

ColumnView column_of(const headwater_column& column, std::size_t rows, const Field& field) {
  check_cell_type(column.type, column.reserved, field);
  const ColumnView view{field.type, column.values, column.offsets, column.nulls};
  if (rows == 0) return view;
  if (has_offsets(field.type)) {
    if (view.offsets == nullptr || !std::is_sorted(view.offsets, view.offsets + rows + 1)) {
      fail(Code::invalid_argument, "{} needs offsets that never decrease", field.name);
    }
    if (view.offsets[rows] == 0) return view;
  }
  if (view.values == nullptr) fail(Code::invalid_argument, "{}: `values` is NULL", field.name);
  if (field.type == Type::boolean) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (view.at<std::uint8_t>(row) <= 1 || view.is_null(row)) continue;
      fail(Code::invalid_argument, "{}: a boolean must be 0 or 1", field.name);
    }
  } else if (!has_offsets(field.type) &&
             reinterpret_cast<std::uintptr_t>(view.values) % alignof(std::int64_t) != 0) {
    fail(Code::invalid_argument, "{}: `values` is not aligned for its type", field.name);
  }
  return view;
}

void read_batch(const headwater_batch& batch, const Stream& stream, std::vector<ColumnView>& into) {
  check_count(batch.column_count, stream);
  if (batch.column_count > 0) required(batch.columns, "batch.columns");
  into.clear();
  for (std::size_t i = 0; i < batch.column_count; ++i) {
    into.push_back(column_of(batch.columns[i], batch.row_count, stream.columns[i]));
  }
}

void read_row(const headwater_value* values, std::size_t count, const Stream& stream,
              std::vector<Value>& into) {
  check_count(count, stream);
  if (count > 0) required(values, "values");
  into.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const headwater_value& given = values[i];
    into[i] = {};
    if (given.type == HEADWATER_NULL) continue;
    const Field& field = stream.columns[i];
    check_cell_type(given.type, given.reserved, field);
    into[i].type = field.type;
    if (has_offsets(field.type)) {
      into[i].bytes = bytes_of(given.text, field.name);
    } else if (field.type == Type::real) {
      into[i].real = given.real;
    } else if (field.type == Type::boolean && given.integer != 0 && given.integer != 1) {
      fail(Code::invalid_argument, "{}: a boolean must be 0 or 1", field.name);
    } else {
      into[i].integer = given.integer;
    }
  }
}

SharedStream::SharedStream(Stream original) : headwater_stream(), stream(std::move(original)) {
  for (const Field& field : stream.columns) {
    fields.push_back(
        {to_c(field.name), static_cast<headwater_type>(field.type), field.digits.packed()});
  }
  name = to_c(stream.name);
  columns = fields.data();
  column_count = fields.size();
  kind = static_cast<headwater_stream_kind>(stream.kind);
  time_column = stream.time_column;
}

const std::shared_ptr<const SharedStream>& StreamCatalog::share(const Stream& stream) {
  if (stream.index >= streams_.size()) streams_.resize(stream.index + 1);
  auto& shared = streams_[stream.index];
  if (!shared) shared = std::make_shared<SharedStream>(stream);
  return shared;
}

const SharedStream* StreamCatalog::find(std::size_t index) const {
  return index < streams_.size() ? streams_[index].get() : nullptr;
}

}  // namespace hw::capi
