#include "bindings/connectors/rows/row_batch.hpp"

#include <algorithm>
#include <headwater/rows.hpp>
#include <utility>

namespace hw::connectors {

ColumnCells::ColumnCells(headwater_type type, std::size_t capacity)
    : type_(type), nulls_(capacity) {
  if (type == HEADWATER_BOOLEAN) {
    bytes_.resize(capacity);
  } else if (type == HEADWATER_DOUBLE) {
    reals_.resize(capacity);
  } else if (type == HEADWATER_TEXT || type == HEADWATER_BYTEA) {
    offsets_.resize(capacity + 1);
  } else {
    integers_.resize(capacity);
  }
}

void ColumnCells::set_null(std::size_t row) {
  set(row, {.type = type_});
  nulls_[row] = 1;
  nulls_end_ = std::max(nulls_end_, row + 1);
}

void ColumnCells::set(std::size_t row, const headwater_value& value) {
  switch (value.type) {
    case HEADWATER_NULL:
      return set_null(row);
    case HEADWATER_BOOLEAN:
      return set_boolean(row, value.integer != 0);
    case HEADWATER_DOUBLE:
      return set_real(row, value.real);
    case HEADWATER_TEXT:
    case HEADWATER_BYTEA:
      return set_text(row, headwater::view(value.text));
    default:
      return set_integer(row, value.integer);
  }
}

void ColumnCells::forget_from(std::size_t row) {
  if (row >= nulls_end_) return;
  std::fill(nulls_.data() + row, nulls_.data() + nulls_end_, 0);
  nulls_end_ = row;
}

headwater_column ColumnCells::from(std::size_t row) const {
  headwater_column column{.type = type_, .nulls = row < nulls_end_ ? &nulls_[row] : nullptr};
  if (type_ == HEADWATER_BOOLEAN) {
    column.values = bytes_.data() + row;
  } else if (type_ == HEADWATER_DOUBLE) {
    column.values = reals_.data() + row;
  } else if (offsets_.empty()) {
    column.values = integers_.data() + row;
  } else {
    column.values = bytes_.data();
    column.offsets = &offsets_[row];
  }
  return column;
}

RowBatch::RowBatch(const Table& table, std::size_t capacity) : capacity_(capacity) {
  columns_.reserve(table.columns.size());
  for (const TableColumn& column : table.columns) columns_.emplace_back(column.type, capacity);
}

void RowBatch::keep(std::size_t count, std::uint64_t number, std::uint64_t line) {
  if (count > 0) {
    const Origin start{size_, number, line};
    const auto follows = [&](const Origin& run) {
      return run.number + size_ - run.row == number && run.line + size_ - run.row == line;
    };
    if (runs_.empty() || !follows(runs_.back())) runs_.push_back(start);
    counts_on_ &= number == next_number_;
    next_number_ = number + count;
    size_ += count;
  }
  for (ColumnCells& column : columns_) column.forget_from(size_);
}

void RowBatch::reject(MalformedRow row) {
  counts_on_ &= row.number == next_number_;
  next_number_ = row.number + 1;
  malformed_ = std::move(row);
}

void RowBatch::clear() {
  size_ = 0;
  runs_.clear();
  malformed_.reset();
  for (ColumnCells& column : columns_) column.forget_from(0);
}

headwater_batch RowBatch::from(std::size_t row) {
  lent_columns_.clear();
  for (const ColumnCells& column : columns_) lent_columns_.push_back(column.from(row));
  lent_numbers_.clear();
  for (std::size_t run = 0, at = row; !counts_on_ && at < size_; ++at) {
    while (run + 1 < runs_.size() && runs_[run + 1].row <= at) ++run;
    lent_numbers_.push_back(runs_[run].number + at - runs_[run].row);
  }
  return {size_ - row, columns_.size(), lent_columns_.data(),
          lent_numbers_.empty() ? nullptr : lent_numbers_.data()};
}

headwater_value RowBatch::value(std::size_t row, std::size_t column) const {
  return *headwater::cell(columns_[column].from(0), row);
}

RowBatch::Origin RowBatch::origin(std::size_t row) const {
  const Origin& run = std::partition_point(
      runs_.begin(), runs_.end(), [&](const Origin& start) { return start.row <= row; })[-1];
  return {row, run.number + row - run.row, run.line + row - run.row};
}

std::optional<RowBatch::Origin> RowBatch::find(std::uint64_t number) const {
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    const std::size_t end = run + 1 < runs_.size() ? runs_[run + 1].row : size_;
    const std::uint64_t offset = number - runs_[run].number;
    if (offset < end - runs_[run].row) return origin(runs_[run].row + offset);
  }
  return std::nullopt;
}

}  // namespace hw::connectors
