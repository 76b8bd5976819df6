#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

// Helpers for bitmaps in 64-bit words, where bit i lies in word i / 64.
namespace hw {

// Baseline x86-64 has no instruction for this, and std::popcount becomes a call.
inline std::uint32_t count_dense_bits(std::uint64_t word) {
  word -= word >> 1 & 0x5555'5555'5555'5555;
  word = (word & 0x3333'3333'3333'3333) + (word >> 2 & 0x3333'3333'3333'3333);
  return ((word + (word >> 4)) & 0x0f0f'0f0f'0f0f'0f0f) * 0x0101'0101'0101'0101 >> 56;
}

// Quicker where most masks have one bit or all.
inline std::uint32_t count_bits(std::uint64_t word) {
  if ((word & (word - 1)) == 0) return word != 0 ? 1 : 0;
  return word == ~std::uint64_t{0} ? 64 : count_dense_bits(word);
}

// Calls visit(word index, mask) for each word's part of the bits from `first` to `first + count`.
template <class Visit>
void for_each_word(std::size_t first, std::size_t count, Visit visit) {
  while (count > 0) {
    const std::size_t bits = std::min(count, 64 - first % 64);
    visit(first / 64, ~std::uint64_t{0} >> (64 - bits) << first % 64);
    first += bits;
    count -= bits;
  }
}

// Calls visit(first, count) for each run of set bits. A run stops at the end of its word.
template <class Visit>
void for_each_bit_run(std::span<const std::uint64_t> words, Visit visit) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    for (std::uint64_t word = words[index]; word != 0;) {
      const int first = std::countr_zero(word);
      visit(64 * index + first, std::countr_one(word >> first));
      word &= word + (word & (0 - word));  // the carry clears the lowest run
    }
  }
}

}  // namespace hw
