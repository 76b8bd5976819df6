// Cells, columns, rows and explanations.

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headwater/base.hpp"

namespace headwater {

// Marks a string as BYTEA rather than TEXT.
struct Bytes {
  std::string_view data;
};

// The digits of a DECIMAL, such as -12.50.
struct Decimal {
  std::string_view digits;
};

// Whether cells of this type are runs of bytes.
constexpr bool has_offsets(headwater_type type) {
  return type == HEADWATER_TEXT || type == HEADWATER_BYTEA || type == HEADWATER_DECIMAL;
}

// One cell. It borrows its text. A null pointer is NULL, and an integer or time that its SQL type
// cannot hold throws.
class Value {
 public:
  Value(std::nullopt_t = std::nullopt) {}
  Value(std::nullptr_t) {}
  Value(const headwater_value& value) : value_(value) {}
  template <std::integral Integer>
  Value(Integer integer)
      : value_{std::same_as<Integer, bool> ? headwater_type{HEADWATER_BOOLEAN} : HEADWATER_BIGINT,
               0,
               detail::to_int64(integer),
               0,
               {}} {}
  Value(double real) : value_{HEADWATER_DOUBLE, 0, 0, real, {}} {}
  Value(std::string_view string) : value_{HEADWATER_TEXT, 0, 0, 0, text(string)} {}
  Value(const std::string& string) : Value(std::string_view(string)) {}
  Value(const char* string)
      : Value(string == nullptr ? Value() : Value(std::string_view(string))) {}
  Value(Bytes bytes) : value_{HEADWATER_BYTEA, 0, 0, 0, text(bytes.data)} {}
  Value(Decimal number) : value_{HEADWATER_DECIMAL, 0, 0, 0, text(number.digits)} {}
  template <class Unit>
  Value(std::chrono::sys_time<Unit> time)
      : value_{HEADWATER_TIMESTAMP, 0, detail::to_microseconds(time), 0, {}} {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  headwater_type type() const { return value_.type; }
  bool is_null() const { return type() == HEADWATER_NULL; }

  // Each throws unless the cell has that type.
  bool boolean() const { return as(HEADWATER_BOOLEAN).integer != 0; }
  std::int64_t integer() const { return as(HEADWATER_BIGINT).integer; }
  double real() const { return as(HEADWATER_DOUBLE).real; }
  std::string_view string() const { return view(as(HEADWATER_TEXT).text); }
  Bytes bytes() const { return {view(as(HEADWATER_BYTEA).text)}; }
  Decimal decimal() const { return {view(as(HEADWATER_DECIMAL).text)}; }
  Time time() const { return Time(Duration(as(HEADWATER_TIMESTAMP).integer)); }

  const headwater_value& operator*() const { return value_; }
  const headwater_value* operator->() const { return &value_; }

 private:
  const headwater_value& as(headwater_type expected) const {
    if (type() == expected) return value_;
    throw Error(HEADWATER_INVALID_ARGUMENT,
                is_null() ? "the cell is NULL" : "the cell has another type");
  }

  headwater_value value_{};
};

inline Value cell(const headwater_column& column, std::size_t row) {
  if (column.nulls != nullptr && column.nulls[row] != 0) return {};
  headwater_value value{column.type, 0, 0, 0, {}};
  if (column.type == HEADWATER_BOOLEAN) {
    value.integer = static_cast<const std::uint8_t*>(column.values)[row];
  } else if (column.type == HEADWATER_DOUBLE) {
    value.real = static_cast<const double*>(column.values)[row];
  } else if (has_offsets(column.type)) {
    value.text = {static_cast<const char*>(column.values) + column.offsets[row],
                  column.offsets[row + 1] - column.offsets[row]};
  } else {
    value.integer = static_cast<const std::int64_t*>(column.values)[row];
  }
  return value;
}

// Gathers cells into a column, for a batch or a function's answer.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(headwater_type type) : type_(type) {}

  void add(Value value) {
    if (!value.is_null() && value.type() != type_) {
      throw Error(HEADWATER_INVALID_ARGUMENT, "the cell's type is not the column's");
    }
    if (type_ == HEADWATER_BOOLEAN) {
      bytes_.push_back(static_cast<char>(value->integer));
    } else if (type_ == HEADWATER_DOUBLE) {
      reals_.push_back(value->real);
    } else if (has_offsets(type_)) {
      if (value->text.size > UINT32_MAX - bytes_.size()) {
        throw Error(HEADWATER_LIMIT, "a column holds less than 4 GiB of text");
      }
      bytes_ += view(value->text);
      offsets_.push_back(static_cast<std::uint32_t>(bytes_.size()));
    } else {
      integers_.push_back(value->integer);
    }
    nulls_.push_back(value.is_null());
  }

  std::size_t size() const { return nulls_.size(); }

  // Borrowed until the next `add`.
  headwater_column column() const {
    const void* values = bytes_.data();
    if (type_ == HEADWATER_DOUBLE) values = reals_.data();
    if (type_ == HEADWATER_BIGINT || type_ == HEADWATER_TIMESTAMP) values = integers_.data();
    return {type_, 0, values, offsets_.data(), nulls_.data()};
  }

 private:
  headwater_type type_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
  std::string bytes_;
  std::vector<std::uint32_t> offsets_{0};
  std::vector<std::uint8_t> nulls_;
};

class Stream : public detail::Borrowed<headwater_stream> {
 public:
  using Borrowed::Borrowed;
  std::string_view name() const { return view((*this)->name); }
  std::span<const headwater_field> columns() const {
    return {(*this)->columns, (*this)->column_count};
  }
  std::size_t index_of(std::string_view column) const {
    for (std::size_t index = 0; index < columns().size(); ++index) {
      if (view(columns()[index].name) == column) return index;
    }
    throw Error(HEADWATER_NOT_FOUND, std::string(name()) + " has no column " + std::string(column));
  }
};

// `readings:42`, or `readings.3:42` outside partition 0.
inline std::string to_string(const headwater_id& id) {
  std::string name(view(id.stream->name));
  if (id.partition != 0) name.append(1, '.').append(std::to_string(id.partition));
  return name.append(1, ':').append(std::to_string(id.number));
}

// An input, a step or a result.
class Row : public detail::Borrowed<headwater_row> {
 public:
  using Borrowed::Borrowed;
  explicit Row(const headwater_row* row) : Borrowed(*row) {}

  std::string id() const { return to_string((*this)->id); }
  Stream stream() const { return *(*this)->id.stream; }
  Time time() const { return Time(Duration((*this)->time)); }
  List<Value, headwater_value> values() const { return {(*this)->values, stream()->column_count}; }
  Value operator[](std::string_view column) const { return values()[stream().index_of(column)]; }
  List<Row, const headwater_row*> parents() const {
    return {(*this)->parents, (*this)->parent_count};
  }
};

using Rows = List<Row, headwater_row>;

// A result and its ancestors, borrowed.
class ExplanationView : public detail::Borrowed<headwater_explanation> {
 public:
  using Borrowed::Borrowed;
  explicit ExplanationView(const headwater_explanation* explanation) : Borrowed(*explanation) {}
  Row result() const { return *(*this)->result; }
  Rows steps() const { return {(*this)->steps, (*this)->step_count}; }
  Rows inputs() const { return {(*this)->inputs, (*this)->input_count}; }
};

// A result and its ancestors, owned.
class Explanation : public ExplanationView {
 public:
  explicit Explanation(headwater_explanation* owned) : ExplanationView(*owned), owned_(owned) {}

 private:
  detail::Owned<headwater_explanation, headwater_explanation_free> owned_;
};

}  // namespace headwater
