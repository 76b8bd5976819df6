#pragma once

#include <optional>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/columnar/batch.hpp"
#include "runtime/state/due_queue.hpp"

namespace hw::engine {

// Whether state with this many dead and live entries should be rebuilt. Each rebuild is paid for
// by the entries that died since the last.
inline bool worth_compacting(std::size_t dead, std::size_t live, std::size_t bytes) {
  return dead > live && (dead >= 256 || bytes >= std::size_t{1} << 20);
}

// Rows that wait for a watermark, and come out in order of due time, then of arrival.
class HeldRows {
 public:
  // Rows are due at the time in one of their columns or, without one, all at 0.
  HeldRows(std::span<const Type> types, std::optional<std::size_t> due_column)
      : columns_(types), due_column_(due_column) {}

  // Rows are numbered from 0, and stay readable after being taken, until compact().
  std::size_t size() const { return times_.size(); }
  std::size_t waiting_count() const { return queue_ ? queue_->size() : size() - front_; }
  Views columns() const { return columns_.views(); }
  Time due(std::size_t row) const { return dues_ == nullptr ? 0 : dues_[row]; }
  const Time* times() const { return times_.data(); }
  Refs refs() const { return refs_; }  // empty with provenance off
  std::size_t bytes_held() const;

  // Copies and holds the batch's rows.
  void add(const Batch& batch);

  // Replaces `rows` with up to `most` that are due by `limit`; false if there are none. Their holds
  // pass to the caller.
  bool take(Time limit, Buffer<std::uint32_t>& rows, std::size_t most = kBatchRows);
  // Takes all that are due by `limit`, and releases them.
  void drop(Time limit, Ancestry& ancestry);

  // Drops the taken rows if they are many, and then gives the old numbers of those that are left.
  bool compact(Buffer<std::uint32_t>& kept);
  void list_holds(Buffer<Ref>& into) const;
  // Forgets all rows, and frees their memory.
  void clear() { *this = HeldRows(columns_.types(), due_column_); }

  // The rows that have not been taken, ascending. Only they are saved.
  Buffer<std::uint32_t> waiting() const;
  void save(Saver& saver) const;
  void load(Loader& loader);

 private:
  void find_dues();
  void enqueue_from(std::size_t first_row);
  // Without a queue, the end of the rows that are due by `limit`.
  std::size_t end_of_due(Time limit) const;

  Columns columns_;
  std::optional<std::size_t> due_column_;
  const Time* dues_ = nullptr;
  Buffer<Time> times_;
  Buffer<Ref> refs_;
  // While rows come in order they need no queue, and those from `front_` on are waiting.
  std::size_t front_ = 0;
  std::unique_ptr<DueQueue> queue_;
};

}  // namespace hw::engine
