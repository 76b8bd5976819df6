#include "runtime/provenance/model/live_set.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/bitmap.hpp"

namespace hw {
namespace {

// Calls visit(page index, first bit, count) for each page's part of the range.
template <std::uint64_t kPageNumbers, class Visit>
void for_each_page(NumberRange numbers, Visit visit) {
  while (numbers.count > 0) {
    const std::uint64_t bit = numbers.first % kPageNumbers;
    const std::uint64_t count = std::min(numbers.count, kPageNumbers - bit);
    visit(numbers.first / kPageNumbers, bit, count);
    numbers = {numbers.first + count, numbers.count - count};
  }
}

void append_ranges(std::span<const std::uint64_t> bits, std::uint64_t first_number,
                   Buffer<NumberRange>& into) {
  for_each_bit_run(bits, [&](std::size_t first, std::size_t count) {
    append_range(into, {first_number + first, count});
  });
}

}  // namespace

LiveSet::Page* LiveSet::search(std::uint64_t index) const {
  const auto found = pages_.find(index);
  return found == pages_.end() ? nullptr : recent_[index & (recent_.size() - 1)] = &found->second;
}

LiveSet::Page& LiveSet::add_page(std::uint64_t index) {
  constexpr std::size_t kMostRecent = 1024;
  if (recent_.size() < std::min(2 * pages_.size(), kMostRecent)) {
    recent_.assign(2 * recent_.size(), nullptr);
  }
  return pages_.emplace(index, Page{index}).first->second;
}

void LiveSet::erase_if_empty(const Page& page) {
  if (page.live_count != 0 || page.has_expired) return;
  const std::uint64_t index = page.index;
  recent_[index & (recent_.size() - 1)] = nullptr;
  pages_.erase(index);
}

bool LiveSet::contains_any(NumberRange numbers) const {
  std::uint64_t found = 0;
  for_each_page<kPageNumbers>(numbers, [&](auto index, auto first, auto count) {
    const Page* page = find(index);
    if (page == nullptr) return;
    for_each_word(first, count, [&](auto word, auto mask) { found |= page->live[word] & mask; });
  });
  return found != 0;
}

void LiveSet::list(Buffer<NumberRange>& into) const {
  for (const auto& [index, page] : pages_) append_ranges(page.live, index * kPageNumbers, into);
}

std::uint64_t LiveSet::add_many(NumberRange numbers) {
  const std::uint64_t before = size_;
  for_each_page<kPageNumbers>(numbers, [&](auto index, auto first, auto count) {
    Page* page = find(index);
    if (page == nullptr) page = &add_page(index);
    for_each_word(first, count, [&](auto word, auto mask) {
      const std::uint32_t added = count_bits(mask & ~page->live[word]);
      page->live[word] |= mask;
      page->live_count += added;
      size_ += added;
    });
  });
  return size_ - before;
}

std::uint64_t LiveSet::remove_many(NumberRange numbers) {
  const std::uint64_t before = size_;
  for_each_page<kPageNumbers>(numbers, [&](auto index, auto first, auto count) {
    Page* page = find(index);
    if (page == nullptr) return;
    for_each_word(first, count, [&](auto word, auto mask) {
      const std::uint32_t removed = count_bits(mask & page->live[word]);
      page->live[word] &= ~mask;
      page->live_count -= removed;
      size_ -= removed;
    });
    erase_if_empty(*page);
  });
  return before - size_;
}

void LiveSet::expire_many(NumberRange numbers) {
  for_each_page<kPageNumbers>(numbers, [&](auto index, auto first, auto count) {
    Page* page = find(index);
    if (page == nullptr) return;
    if (!page->has_expired) with_expired_.push_back(page);
    page->has_expired = true;
    for_each_word(first, count, [&](auto word, auto mask) {
      const std::uint64_t dying = mask & page->live[word];
      const std::uint32_t removed = count_bits(dying);
      page->live[word] ^= dying;
      page->expired[word] |= dying;
      page->live_count -= removed;
      size_ -= removed;
    });
  });
}

void LiveSet::take_expired(Buffer<NumberRange>& into) {
  std::ranges::sort(with_expired_, {}, &Page::index);
  for (const Page* page : with_expired_) {
    append_ranges(page->expired, page->index * kPageNumbers, into);
  }
  for (Page* page : with_expired_) {
    page->expired = {};
    page->has_expired = false;
    erase_if_empty(*page);
  }
  with_expired_.clear();
}

}  // namespace hw
