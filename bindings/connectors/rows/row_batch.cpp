#include "bindings/connectors/rows/row_batch.hpp"

#include <algorithm>
#include <headwater/rows.hpp>
#include <utility>

namespace hw::connectors {
namespace {

// A pipeline is quicker to copy fewer rows than to keep track of them.
constexpr std::size_t kLeastSharedRows = 256;

std::vector<headwater_type> types_of(const Table& table) {
  std::vector<headwater_type> types;
  types.reserve(table.columns.size());
  for (const TableColumn& column : table.columns) types.push_back(column.type);
  return types;
}

}  // namespace

RowBatch::RowBatch(const Table& table, std::size_t capacity)
    : RowBatch(std::make_shared<CellPool>(types_of(table), capacity), capacity) {}

RowBatch::RowBatch(std::shared_ptr<CellPool> pool, std::size_t capacity)
    : pool_(std::move(pool)), capacity_(capacity), cells_(pool_->take()) {
  clear();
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
  forget_cells();
}

void RowBatch::forget_cells() {
  for (ColumnCells& column : *cells_) column.forget_from(size_);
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
  if (std::exchange(is_shared_, false)) {
    cells_.reset();
    cells_ = pool_->take();
  }
  forget_cells();
}

void RowBatch::take_rows(RowBatch& sibling, std::uint64_t lines) {
  cells_.swap(sibling.cells_);
  runs_.swap(sibling.runs_);
  size_ = sibling.size_;
  for (Origin& run : runs_) run = {run.row, next_number_ + run.row, run.line + lines};
  next_number_ += size_;
}

std::shared_ptr<const void> RowBatch::share_cells() {
  if (size_ < kLeastSharedRows || size_ < capacity_ - capacity_ / 16) return nullptr;
  if (!std::exchange(is_shared_, true)) {
    for (ColumnCells& column : *cells_) column.trim(size_);
  }
  return cells_;
}

headwater_batch RowBatch::from(std::size_t row) {
  lent_columns_.clear();
  for (const ColumnCells& column : *cells_) lent_columns_.push_back(column.from(row));
  lent_numbers_.clear();
  for (std::size_t run = 0, at = row; !counts_on_ && at < size_; ++at) {
    while (run + 1 < runs_.size() && runs_[run + 1].row <= at) ++run;
    lent_numbers_.push_back(runs_[run].number + at - runs_[run].row);
  }
  return {size_ - row, cells_->size(), lent_columns_.data(),
          lent_numbers_.empty() ? nullptr : lent_numbers_.data()};
}

headwater_value RowBatch::value(std::size_t row, std::size_t column) const {
  return *headwater::cell((*cells_)[column].from(0), row);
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
