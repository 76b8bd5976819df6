#pragma once

#include <array>

#include "runtime/base/buffer.hpp"
#include "runtime/base/time.hpp"

namespace hw::engine {

// Gives rows in order of due time, then of arrival. It is a radix heap: a row lies in the bucket of
// the highest bit in which its time differs from the last that was given, and moves down a few
// times, in bulk, as that time comes nearer.
class DueQueue {
 public:
  std::size_t size() const { return size_; }
  std::size_t bytes_held() const;

  // Rows must ascend.
  void push(Time due, std::uint32_t row) {
    ++size_;
    place({key_of(due), row});
  }
  // Appends up to `most` rows that are due by `limit`, which never goes back.
  void pop(Time limit, std::size_t most, Buffer<std::uint32_t>& rows);
  // Appends all rows, in no particular order.
  void list(Buffer<std::uint32_t>& rows) const;
  // Gives each row the number `new_rows[row]`, which keeps their order.
  void renumber(const std::uint32_t* new_rows);

 private:
  struct Entry {
    std::uint64_t key;
    std::uint32_t row;
  };

  // Orders unsigned numbers as the times are ordered.
  static std::uint64_t key_of(Time time) { return std::bit_cast<std::uint64_t>(time) ^ 1ULL << 63; }

  void place(Entry entry) {
    if (entry.key <= last_key_) {
      is_ready_sorted_ &= ready_.empty() || ready_.back().key <= entry.key;
      return ready_.push_back(entry);
    }
    const int bucket = 63 - std::countl_zero(entry.key ^ last_key_);
    const bool is_first = buckets_[bucket].empty();
    least_keys_[bucket] = is_first ? entry.key : std::min(least_keys_[bucket], entry.key);
    buckets_[bucket].push_back(entry);
    filled_ |= 1ULL << bucket;
  }
  // Makes the earliest rows ready. False if none is due by `limit`.
  bool refill(Time limit);

  std::uint64_t last_key_ = 0;
  Buffer<Entry> ready_;  // no later than `last_key_`
  std::size_t ready_front_ = 0;
  bool is_ready_sorted_ = true;
  std::array<Buffer<Entry>, 64> buckets_;
  std::array<std::uint64_t, 64> least_keys_{};
  std::uint64_t filled_ = 0;  // a bit for each bucket that has rows
  std::size_t size_ = 0;
};

}  // namespace hw::engine
