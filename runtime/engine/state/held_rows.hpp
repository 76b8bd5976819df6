#pragma once

#include "runtime/engine/batch.hpp"

namespace hw {

// Whether state with this many dead and live entries should be rebuilt. Each rebuild is paid for
// by the entries that died since the last.
inline bool worth_compacting(std::size_t dead, std::size_t live, std::size_t bytes) {
  return dead > live && (dead >= 256 || bytes >= std::size_t{1} << 20);
}

// Rows that wait for a watermark, and come out in order of due time, then of arrival.
class HeldRows {
 public:
  explicit HeldRows(std::span<const Type> types) : columns_(types) {}

  // Rows are numbered from 0, and stay readable after being taken, until compact().
  std::size_t size() const { return times_.size(); }
  Views columns() const { return columns_.views(); }
  ColumnView column(std::size_t index) const { return columns_[index].view(); }
  const Time* times() const { return times_.data(); }
  Refs refs() const { return refs_; }  // empty with provenance off
  std::size_t bytes_held() const;

  // Copies and holds `rows` of the batch. `due` is by row of the batch; without it, all are 0.
  void add(const Batch& batch, Selection rows, const Time* due);

  // Replaces `rows` with up to kBatchRows that are due by `limit`; false if there are none. Their
  // holds pass to the caller.
  bool take(Time limit, Buffer<std::uint32_t>& rows);

  // Drops the taken rows if they are many, and then gives the old numbers of those that are left.
  bool compact(Buffer<std::uint32_t>& kept);
  void list_holds(Buffer<Ref>& into) const;

 private:
  struct Entry {
    Time due;
    std::uint32_t row;

    auto operator<=>(const Entry&) const = default;
  };

  using Entries = std::span<const Entry>;

  Entries queued() const { return Entries(queue_).subspan(queue_front_); }

  Columns columns_;
  Buffer<Time> times_;
  Buffer<Ref> refs_;
  Buffer<Entry> queue_;  // the rows that came in order
  std::size_t queue_front_ = 0;
  Buffer<Entry> heap_;  // the others
};

}  // namespace hw
