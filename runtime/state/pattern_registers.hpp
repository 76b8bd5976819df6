#pragma once

#include "runtime/plan/pattern.hpp"
#include "runtime/state/pattern_partition.hpp"

namespace hw::engine {

// A partition's rows with their cells. Place 0 of those is all NULL.
struct PatternRows {
  // Also for a row that the partition does not have.
  std::uint32_t place_of(std::int64_t row) const {
    return row < partition.rows.first() || row >= partition.rows.end() ? 0
                                                                       : partition.rows[row].place;
  }

  PatternPartition& partition;
  Views cells;
};

// What a partial match must remember of its rows to give the values of some terms, as a few words.
// Two partial matches with the same words can no longer be told apart by those terms.
class PatternRegisters {
 public:
  using Words = std::span<std::int64_t>;
  static constexpr std::int64_t kNoRow = -1;

  explicit PatternRegisters(std::span<const plan::PatternTerm> terms);

  // The words before any row.
  std::span<const std::int64_t> initial() const { return initial_; }
  void add_row(Words words, std::uint32_t variable, std::int64_t row,
               const PatternRows& rows) const;

  // The row whose cell is the value of a term that is not a count or sum. `current` was added last.
  std::int64_t row_of(std::size_t term, Words words, std::int64_t current) const;
  // A column of one row, good until the next call for that term. Sets `error` if a sum overflows.
  ColumnView value_of(std::size_t term, Words words, std::int64_t current, const PatternRows& rows,
                      const char*& error);

 private:
  std::span<const plan::PatternTerm> terms_;
  std::vector<std::size_t> first_words_;  // by term
  std::vector<std::int64_t> initial_;
  std::vector<std::optional<Column>> sums_;  // by term
};

}  // namespace hw::engine
