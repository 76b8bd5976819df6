#pragma once

#include <compare>
#include <memory>
#include <vector>

#include "runtime/base/buffer.hpp"
#include "runtime/base/time.hpp"

namespace hw::engine {

// The rows of one join key, in order of time and then of arrival. A long list is kept in blocks, so
// that a row which comes out of order moves only a few others.
class TimeList {
 public:
  struct Entry {
    Time time;
    std::uint32_t row;

    auto operator<=>(const Entry&) const = default;
  };

  // Each keeps `bytes` up to date with the memory that it takes or frees.
  void insert(Entry entry, std::size_t& bytes) {
    if (earlier_ || last_.size() >= kBlockEntries || (!last_.empty() && entry < last_.back())) {
      return insert_anywhere(entry, bytes);
    }
    bytes -= last_.bytes_held();
    last_.push_back(entry);
    bytes += last_.bytes_held();
  }
  void clear(std::size_t& bytes);
  // Removes those from `from` up to the time `latest` whose flag is set.
  void erase_flagged(Entry from, Time latest, const std::uint8_t* flags, std::size_t& bytes);

  // Calls `visit` with each from `from` up to the time `latest`, until it returns false.
  template <class Visit>
  void for_each(Entry from, Time latest, Visit visit) const {
    for (std::size_t index = block_of(from); index < block_count(); ++index) {
      const Buffer<Entry>& entries = block(index);
      const Entry* entry = std::lower_bound(entries.begin(), entries.end(), from);
      for (; entry != entries.end(); ++entry) {
        if (entry->time > latest || !visit(*entry)) return;
      }
    }
  }

 private:
  static constexpr std::size_t kBlockEntries = 256;

  std::size_t block_count() const { return earlier_ ? earlier_->size() + 1 : 1; }
  const Buffer<Entry>& block(std::size_t index) const {
    return index + 1 == block_count() ? last_ : (*earlier_)[index];
  }
  Buffer<Entry>& block(std::size_t index) {
    return index + 1 == block_count() ? last_ : (*earlier_)[index];
  }
  // The first block that does not end before `entry`, or else the last.
  std::size_t block_of(Entry entry) const {
    if (!earlier_) return 0;
    const auto ends_before = [&](const Buffer<Entry>& entries) { return entries.back() < entry; };
    return std::partition_point(earlier_->begin(), earlier_->end(), ends_before) -
           earlier_->begin();
  }
  void insert_anywhere(Entry entry, std::size_t& bytes);

  std::unique_ptr<std::vector<Buffer<Entry>>> earlier_;  // none of these is empty
  Buffer<Entry> last_;
};

}  // namespace hw::engine
