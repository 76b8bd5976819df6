#pragma once

#include <optional>

#include "runtime/state/held_rows.hpp"
#include "runtime/state/key_table.hpp"
#include "runtime/state/time_list.hpp"

namespace hw::engine {

// The rows of one input that a join holds, by key and time. A row is due at its time column, or at
// 0 if the join has no bound. Rows are indexed only when the other side comes to look for them.
class JoinSide {
 public:
  JoinSide(std::span<const Type> types, std::span<const std::size_t> keys,
           std::optional<std::size_t> time_column);

  HeldRows& rows() { return rows_; }
  const HeldRows& rows() const { return rows_; }
  std::size_t bytes_held() const;

  void add(const Batch& batch);
  // Says that no row which is still to be looked for is due by `limit`.
  void pass(Time limit) { passed_ = limit; }

  // Replaces `ids` with the key here, or KeyTable::kAbsent, of each row of `other` from `first` on.
  void find_keys(const JoinSide& other, std::size_t first, Buffer<std::uint32_t>& ids);
  // May include rows that were taken, but only at times that no new row can ask for.
  const TimeList& rows_with(std::uint32_t id) const { return lists_[id]; }
  // Takes the matched rows in a range out of the index.
  void forget_matched(std::uint32_t id, TimeList::Entry from, Time latest) {
    lists_[id].erase_flagged(from, latest, matched.data(), list_bytes_);
  }

  void compact();
  void clear();
  void save(Saver& saver) const;
  void load(Loader& loader);

  Buffer<std::uint8_t> matched;  // by row

 private:
  void index_new_rows();
  void clear_index();

  std::span<const Type> types_;
  std::span<const std::size_t> key_indices_;
  HeldRows rows_;
  Time passed_ = kNoTime;

  std::size_t indexed_ = 0;  // the rows before this have been indexed, or need not be
  std::optional<KeyTable> keys_;
  std::vector<TimeList> lists_;  // by key
  std::size_t list_bytes_ = 0;

  std::vector<ColumnView> key_columns_;
  Buffer<std::uint32_t> selected_;
  Buffer<std::uint32_t> ids_;
};

}  // namespace hw::engine
