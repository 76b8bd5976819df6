#include "runtime/columns/column.hpp"

#include <array>
#include <limits>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr auto kAscending = [] {
  std::array<std::uint32_t, kBatchRows> rows{};
  for (std::uint32_t row = 0; row < rows.size(); ++row) rows[row] = row;
  return rows;
}();

constexpr std::uint32_t kNoOffsets[] = {0};

}  // namespace

Selection first_rows(std::size_t count) { return {kAscending.data(), count}; }

Value ColumnView::value(std::size_t row) const {
  if (is_null(row)) return {};
  if (type == Type::real) return {.type = type, .real = at<double>(row)};
  if (has_offsets(type)) return {.type = type, .bytes = at<std::string_view>(row)};
  return {type, type == Type::boolean ? at<std::uint8_t>(row) : at<std::int64_t>(row)};
}

ColumnView ColumnView::from(std::size_t first_row) const {
  ColumnView rest = *this;
  if (nulls != nullptr) rest.nulls += first_row;
  if (has_offsets(type)) {
    rest.offsets += first_row;
  } else {
    rest.values = cells<char>() + first_row * (type == Type::boolean ? 1 : sizeof(std::int64_t));
  }
  return rest;
}

std::size_t Column::bytes_held() const {
  return sizeof(Column) + values_.bytes_held() + offsets_.bytes_held() + nulls_.bytes_held();
}

ColumnView Column::view() const {
  return {type_, values_.data(), offsets_.empty() ? kNoOffsets : offsets_.data(),
          nulls_.empty() ? nullptr : nulls_.data()};
}

void Column::clear() {
  size_ = 0;
  values_.clear();
  offsets_.clear();
  nulls_.clear();
}

void Column::append(const Value& value) {
  if (has_offsets(type_)) {
    append_bytes(value.type == Type::null ? std::string_view() : value.bytes);
  } else if (type_ == Type::real) {
    *extend<double>(1) = value.real;
  } else if (type_ == Type::boolean) {
    *extend<std::uint8_t>(1) = value.integer != 0 ? 1 : 0;
  } else {
    *extend<std::int64_t>(1) = value.integer;
  }
  if (value.type == Type::null) set_null(size_ - 1);
}

void Column::append(const ColumnView& source, Selection rows) {
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      for (const std::uint32_t row : rows) append_bytes(source.at<Cell>(row));
    } else {
      const Cell* from = source.cells<Cell>();
      Cell* to = extend<Cell>(rows.size());
      for (const std::uint32_t row : rows) *to++ = from[row];
    }
  });
  if (source.nulls == nullptr) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (source.nulls[rows[i]] != 0) set_null(size_ - rows.size() + i);
  }
}

void Column::append(const ColumnView& source, std::size_t first_row, std::size_t count) {
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      for (std::size_t i = 0; i < count; ++i) append_bytes(source.at<Cell>(first_row + i));
    } else {
      std::copy_n(source.cells<Cell>() + first_row, count, extend<Cell>(count));
    }
  });
  if (source.nulls == nullptr) return;
  for (std::size_t i = 0; i < count; ++i) {
    if (source.nulls[first_row + i] != 0) set_null(size_ - count + i);
  }
}

void Column::append_bytes(std::string_view bytes) {
  if (values_.size() + bytes.size() > std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "one column of an operator's state would hold more than 4 GiB of text");
  }
  if (offsets_.empty()) offsets_.push_back(0);
  values_.append(bytes);
  offsets_.push_back(static_cast<std::uint32_t>(values_.size()));
  grow(1);
}

void Column::set_null(std::size_t row) {
  nulls_.resize(size_, 0);
  nulls_[row] = 1;
}

}  // namespace hw
