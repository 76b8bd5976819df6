#pragma once

#include <optional>

#include "runtime/state/held_rows.hpp"
#include "runtime/state/key_table.hpp"

namespace hw::engine {

// The rows of one input that a join holds, by key and time. A row is due at its time column, or at
// 0 if the join has no bound.
class JoinSide {
 public:
  struct Entry {
    Time time;
    std::uint32_t row;
  };

  JoinSide(std::span<const Type> types, std::span<const std::size_t> keys,
           std::optional<std::size_t> time_column);

  HeldRows& rows() { return rows_; }
  const HeldRows& rows() const { return rows_; }
  std::size_t bytes_held() const;

  // Holds the batch's rows, and replaces `added` with the numbers of those whose key has no NULL.
  void add(const Batch& batch, Buffer<std::uint32_t>& added);
  // Makes rows that `add` gave findable.
  void index(Selection added);

  // Replaces `ids` with what `between` needs to find the partners of rows of `other`.
  void find_keys(const JoinSide& other, Selection rows, Buffer<std::uint32_t>& ids) const;
  // May include rows that were taken, but only at times that no new row can ask for.
  std::span<const Entry> between(std::uint32_t id, Time earliest, Time latest) const;

  void compact();
  void clear();
  void save(Saver& saver) const;
  void load(Loader& loader);

  Buffer<std::uint8_t> matched;  // by row

 private:
  std::vector<ColumnView> key_columns() const;
  void rows_with_keys(std::size_t first, Buffer<std::uint32_t>& into) const;
  void clear_index();

  std::span<const Type> types_;
  std::span<const std::size_t> key_places_;
  HeldRows rows_;
  std::optional<KeyTable> keys_;
  std::vector<Buffer<Entry>> entries_;  // by key, in order of time and then of arrival
  std::size_t entry_bytes_ = 0;
};

}  // namespace hw::engine
