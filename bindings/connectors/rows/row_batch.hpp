#pragma once

#include <headwater.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// The cells of one column. Rows are set in order; setting an earlier row again drops later text.
class ColumnCells {
 public:
  ColumnCells(headwater_type type, std::size_t capacity);

  headwater_type type() const { return type_; }
  std::int64_t* integers() { return integers_.data(); }
  const std::int64_t* integers() const { return integers_.data(); }

  void set_integer(std::size_t row, std::int64_t value) { integers_[row] = value; }
  void set_real(std::size_t row, double value) { reals_[row] = value; }
  void set_boolean(std::size_t row, bool value) { bytes_[row] = static_cast<char>(value); }
  void set_text(std::size_t row, std::string_view value) {
    const std::size_t end = offsets_[row] + value.size();
    if (end >= bytes_.size()) bytes_.resize(2 * end + 1);
    value.copy(&bytes_[offsets_[row]], value.size());
    offsets_[row + 1] = static_cast<std::uint32_t>(end);
  }
  void set_null(std::size_t row);
  void set(std::size_t row, const headwater_value& value);

  // Readies rows from `row` on to be set again.
  void forget_from(std::size_t row);
  headwater_column from(std::size_t row) const;

 private:
  headwater_type type_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
  std::vector<char> bytes_;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint8_t> nulls_;
  std::size_t nulls_end_ = 0;  // no row from here on is NULL
};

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

  std::size_t size() const { return size_; }
  std::size_t room() const { return malformed_ ? 0 : capacity_ - size_; }
  bool empty() const { return size_ == 0 && !malformed_; }
  ColumnCells& column(std::size_t index) { return columns_[index]; }
  const ColumnCells& column(std::size_t index) const { return columns_[index]; }
  const std::optional<MalformedRow>& malformed() const { return malformed_; }

  // The number after that of the last row, good or malformed, in this batch or an earlier one.
  std::uint64_t next_number() const { return next_number_; }
  // After a restart, the pipeline has counted up to `number`, or else is to be told every number.
  void count_on_from(std::uint64_t number) { next_number_ = number + 1; }
  void give_numbers() { counts_on_ = false; }

  // Keeps the next `count` rows of the columns, which have consecutive numbers and lines. Cells set
  // beyond them are forgotten.
  void keep(std::size_t count, std::uint64_t number, std::uint64_t line);
  void reject(MalformedRow row);
  void clear();

  // The good rows from `row` on, borrowed until the next call.
  headwater_batch from(std::size_t row);
  headwater_value value(std::size_t row, std::size_t column) const;

  struct Origin {
    std::size_t row;
    std::uint64_t number;
    std::uint64_t line;
  };
  Origin origin(std::size_t row) const;
  std::optional<Origin> find(std::uint64_t number) const;

 private:
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::vector<ColumnCells> columns_;
  std::vector<Origin> runs_;  // where each run of consecutive numbers and lines starts
  std::optional<MalformedRow> malformed_;
  std::uint64_t next_number_ = 1;
  bool counts_on_ = true;  // every number so far followed the last, so the pipeline can count

  std::vector<headwater_column> lent_columns_;
  std::vector<std::uint64_t> lent_numbers_;
};

}  // namespace hw::connectors
