// Finding the ends of JSON's scalars. Text must be followed by 16 zero bytes, at which these stop.

#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "bindings/connectors/base/text.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace hw::connectors {

inline const char* skip_digits(const char* at) {
  while (is_digit(*at)) ++at;
  return at;
}

// The end of the number that starts here, or null if JSON would not spell one so. Python's NaN,
// Infinity and -Infinity count as numbers.
inline const char* end_of_number(const char* at) {
  const bool is_negative = *at == '-';
  if (is_negative) ++at;
  if (!is_digit(*at)) {
    if (std::memcmp(at, "Infinity", 8) == 0) return at + 8;
    return !is_negative && std::memcmp(at, "NaN", 3) == 0 ? at + 3 : nullptr;
  }
  at = *at == '0' ? at + 1 : skip_digits(at);
  if (*at == '.') {
    if (!is_digit(*++at)) return nullptr;
    at = skip_digits(at);
  }
  if (*at != 'e' && *at != 'E') return at;
  at += at[1] == '+' || at[1] == '-' ? 2 : 1;
  return is_digit(*at) ? skip_digits(at) : nullptr;
}

// The first quote, backslash, control character or byte beyond ASCII from here on.
inline const char* end_of_plain_text(const char* at) {
#ifdef __SSE2__
  for (;; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    const int found =
        _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
    if (found != 0) return at + __builtin_ctz(found);
  }
#else
  while (static_cast<signed char>(*at) >= ' ' && *at != '"' && *at != '\\') ++at;
  return at;
#endif
}

// Copies JSON, but leaves it to `replace` to append each of its values that is not an array or an
// object. What is not valid is copied too.
template <class Replace>
void replace_scalars(std::string_view json, std::string& out, Replace replace) {
  out.clear();
  while (!json.empty()) {
    std::size_t size = 1;
    if (json[0] == '"') {
      while (size < json.size() && json[size] != '"') size += json[size] == '\\' ? 2 : 1;
      ++size;
    } else {
      size = json.find_first_of("\"{}[]:, \t\r\n");
    }
    const std::string_view token = json.substr(0, std::max<std::size_t>(size, 1));
    json.remove_prefix(token.size());
    const std::size_t next = size == 0 ? 0 : json.find_first_not_of(" \t\r\n");
    if (size == 0 || (next < json.size() && json[next] == ':')) {
      out += token;
    } else {
      replace(token);
    }
  }
}

}  // namespace hw::connectors
