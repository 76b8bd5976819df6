#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "runtime/provenance/model/number_range.hpp"

namespace hw {

// The numbers of one partition's inputs that have been announced and have not expired. It is a
// sparse bitmap, so a range costs a step for every 64 numbers.
class LiveSet {
 public:
  LiveSet() = default;
  LiveSet(const LiveSet&) = delete;
  LiveSet& operator=(const LiveSet&) = delete;

  std::uint64_t size() const { return size_; }
  bool contains_any(NumberRange numbers) const;
  // Appends all that are live.
  void list(Buffer<NumberRange>& into) const;

  // Each returns how many of the numbers it changed.
  std::uint64_t add(NumberRange numbers) {
    Page* page = numbers.count == 1 ? find(numbers.first / kPageNumbers) : nullptr;
    if (page == nullptr) return add_many(numbers);
    if (page->has(numbers.first)) return 0;
    flip(*page, numbers.first, 1);
    return 1;
  }
  std::uint64_t remove(NumberRange numbers) {
    Page* page = numbers.count == 1 ? find(numbers.first / kPageNumbers) : nullptr;
    if (page == nullptr || page->live_count == 1 || !page->has(numbers.first))
      return remove_many(numbers);
    flip(*page, numbers.first, -1);
    return 1;
  }
  // Removes them, and remembers those that were live for `take_expired`.
  void expire(NumberRange numbers) {
    if (size_ == 0) return;
    Page* page = numbers.count == 1 ? find(numbers.first / kPageNumbers) : nullptr;
    if (page == nullptr || !page->has_expired) return expire_many(numbers);
    if (!page->has(numbers.first)) return;
    flip(*page, numbers.first, -1);
    page->expired[word_of(numbers.first)] |= bit_of(numbers.first);
  }

  bool has_expired() const { return !with_expired_.empty(); }
  // Appends what has expired since the last call, in ascending order.
  void take_expired(Buffer<NumberRange>& into);

 private:
  static constexpr std::uint64_t kPageNumbers = 1024;
  using Bits = std::array<std::uint64_t, kPageNumbers / 64>;

  static std::size_t word_of(std::uint64_t number) { return number % kPageNumbers / 64; }
  static std::uint64_t bit_of(std::uint64_t number) { return std::uint64_t{1} << number % 64; }

  struct Page {
    bool has(std::uint64_t number) const { return (live[word_of(number)] & bit_of(number)) != 0; }

    std::uint64_t index = 0;  // its first number, over kPageNumbers
    std::uint32_t live_count = 0;
    bool has_expired = false;
    Bits live{};
    Bits expired{};
  };

  // The public calls deal with single numbers, as sessions and joins have them, and leave the rest
  // to these.
  std::uint64_t add_many(NumberRange numbers);
  std::uint64_t remove_many(NumberRange numbers);
  void expire_many(NumberRange numbers);
  void flip(Page& page, std::uint64_t number, int change) {
    page.live[word_of(number)] ^= bit_of(number);
    page.live_count += change;
    size_ += change;
  }

  Page* find(std::uint64_t index) const {
    Page* recent = recent_[index & (recent_.size() - 1)];
    return recent != nullptr && recent->index == index ? recent : search(index);
  }
  Page* search(std::uint64_t index) const;
  Page& add_page(std::uint64_t index);
  void erase_if_empty(const Page& page);

  mutable std::map<std::uint64_t, Page> pages_;
  // By index, modulo its size, which is a power of two: saves searching the map. It grows with the
  // pages, as a tracker can have a great many small sets.
  mutable std::vector<Page*> recent_{nullptr};
  Buffer<Page*> with_expired_;
  std::uint64_t size_ = 0;
};

}  // namespace hw
