#pragma once

#include <headwater.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/cell_pool.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// Why a row could not be read.
struct Problem {
  std::string message;
  std::string column;        // the table's column at fault, if one is
  std::size_t position = 0;  // of the cell at fault in its row, from 1; else 0
};

struct MalformedRow {
  std::uint64_t number;
  std::uint64_t line;  // 0 if the input has no lines
  Problem problem;
  std::string raw;
};

// A run of good rows in columns, and then at most one malformed row.
class RowBatch {
 public:
  RowBatch(const Table& table, std::size_t capacity);
  RowBatch(RowBatch&&) = default;
  RowBatch& operator=(RowBatch&&) = default;
  // An empty batch of the same shape, which may trade cells with this one.
  RowBatch sibling() const { return {pool_, capacity_}; }

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  std::size_t room() const { return malformed_ ? 0 : capacity_ - size_; }
  bool empty() const { return size_ == 0 && !malformed_; }
  ColumnCells& column(std::size_t index) { return (*cells_)[index]; }
  const ColumnCells& column(std::size_t index) const { return (*cells_)[index]; }
  const std::optional<MalformedRow>& malformed() const { return malformed_; }

  // The number after that of the last row, good or malformed, in this batch or an earlier one.
  std::uint64_t next_number() const { return next_number_; }
  // After a restart, the pipeline has counted up to `number`, or else is to be told every number.
  void count_on_from(std::uint64_t number) { next_number_ = number + 1; }
  void give_numbers() { counts_on_ = false; }

  // Keeps the next `count` rows of the columns, which have consecutive numbers and lines. Cells set
  // beyond them are forgotten.
  void keep(std::size_t count, std::uint64_t number, std::uint64_t line);
  // Forgets the cells that were set beyond the rows that it has kept.
  void forget_cells();
  void reject(MalformedRow row);
  void clear();
  // For an empty batch. Takes the good rows of a sibling, numbering them on from its own, and
  // adding `lines` to their lines. The sibling must then be cleared.
  void take_rows(RowBatch& sibling, std::uint64_t lines);

  // The good rows from `row` on, borrowed until the next call.
  headwater_batch from(std::size_t row);
  // A reference that keeps the cells as they are, even after `clear`. Null if so many rows are
  // unused that a copy would be smaller.
  std::shared_ptr<const void> share_cells();
  headwater_value value(std::size_t row, std::size_t column) const;

  struct Origin {
    std::size_t row;
    std::uint64_t number;
    std::uint64_t line;
  };
  Origin origin(std::size_t row) const;
  std::optional<Origin> find(std::uint64_t number) const;

 private:
  RowBatch(std::shared_ptr<CellPool> pool, std::size_t capacity);

  std::shared_ptr<CellPool> pool_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::shared_ptr<BatchCells> cells_;
  bool is_shared_ = false;
  std::vector<Origin> runs_;  // where each run of consecutive numbers and lines starts
  std::optional<MalformedRow> malformed_;
  std::uint64_t next_number_ = 1;
  bool counts_on_ = true;  // every number so far followed the last, so the pipeline can count

  std::vector<headwater_column> lent_columns_;
  std::vector<std::uint64_t> lent_numbers_;
};

}  // namespace hw::connectors
