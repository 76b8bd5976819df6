#pragma once

#include <optional>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/columnar/batch.hpp"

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
  Views columns() const { return columns_.views(); }
  Time due(std::uint32_t row) const {
    return due_column_ ? columns_[*due_column_].view().at<Time>(row) : 0;
  }
  const Time* times() const { return times_.data(); }
  Refs refs() const { return refs_; }  // empty with provenance off
  std::size_t bytes_held() const;

  // Copies and holds the batch's rows.
  void add(const Batch& batch);

  // Replaces `rows` with up to kBatchRows that are due by `limit`; false if there are none. Their
  // holds pass to the caller.
  bool take(Time limit, Buffer<std::uint32_t>& rows);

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
  struct Entry {
    Time due;
    std::uint32_t row;

    auto operator<=>(const Entry&) const = default;
  };

  using Entries = std::span<const Entry>;

  Entries queued() const { return Entries(queue_).subspan(queue_front_); }
  void enqueue_from(std::uint32_t first_row);

  Columns columns_;
  std::optional<std::size_t> due_column_;
  Buffer<Time> times_;
  Buffer<Ref> refs_;
  Buffer<Entry> queue_;  // the rows that came in order
  std::size_t queue_front_ = 0;
  Buffer<Entry> heap_;  // the others
};

}  // namespace hw::engine
