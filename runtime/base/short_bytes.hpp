#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Most cells of text are ids and names, for which a call to the C library costs more than the work.
// Two words that overlap cover any length from 8 to 16.
namespace hw {

inline bool fits_two_words(std::size_t size) { return size - 8 <= 8; }

inline std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// As memmove. Returns the end of the copy.
inline char* move_bytes(char* to, std::string_view from) {
  if (fits_two_words(from.size())) {
    const std::uint64_t first = word_at(from.begin());
    const std::uint64_t last = word_at(from.data() + from.size() - 8);
    std::memcpy(to, &first, sizeof first);
    std::memcpy(to + from.size() - 8, &last, sizeof last);
  } else if (!from.empty()) {
    std::memmove(to, from.data(), from.size());
  }
  return to + from.size();
}

inline bool same_bytes(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || !fits_two_words(a.size())) return a == b;
  const std::size_t last = a.size() - 8;
  return word_at(a.begin()) == word_at(b.begin()) && word_at(&a[last]) == word_at(&b[last]);
}

}  // namespace hw
