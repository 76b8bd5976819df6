#include "bindings/connectors/csv/csv_scan.hpp"

#include <array>

#include "bindings/connectors/base/text.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace hw::connectors {
namespace {

constexpr std::size_t kMostDigits = 16;

Separators find_separators(std::string_view text, char delimiter, char quote,
                           std::int32_t* places) {
  Separators found;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    places[found.count] = static_cast<std::int32_t>(at);
    found.count += static_cast<int>(byte == delimiter) | static_cast<int>(is_line_end(byte));
    found.line_ends += is_line_end(byte);
    found.has_quotes |= byte == quote;
    found.is_ascii &= (byte & 0x80) == 0;
  }
  return found;
}

DigitsRead read_digits(CellPlaces cells, std::size_t row, std::size_t end, std::int64_t* values) {
  bool has_empty = false;
  for (; row < end; ++row) {
    const std::string_view cell = cells[row];
    if (cell.size() > kMostDigits) break;
    has_empty |= cell.empty();
    std::int64_t value = 0;
    for (const char byte : cell) {
      if (!is_digit(byte)) return {row, has_empty};
      value = value * 10 + (byte - '0');
    }
    values[row] = value;
  }
  return {row, has_empty};
}

#ifdef __x86_64__
#define HW_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

HW_AVX2 inline std::uint64_t high_bits(__m256i low, __m256i high) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
         static_cast<std::uint64_t>(_mm256_movemask_epi8(high)) << 32;
}

HW_AVX2 inline std::uint64_t bits_of(char byte, __m256i low, __m256i high) {
  const __m256i wanted = _mm256_set1_epi8(byte);
  return high_bits(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted));
}

// For each byte, the places of its set bits.
constexpr auto kBitPlaces = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::uint8_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((bits >> bit & 1) != 0) table[bits][count++] = bit;
    }
  }
  return table;
}();

HW_AVX2 Separators find_separators_avx2(std::string_view text, char delimiter, char quote,
                                        std::int32_t* places) {
  std::int32_t* out = places;
  std::size_t line_ends = 0;
  std::uint64_t quotes = 0, beyond_ascii = 0;
  __m256i base = _mm256_setzero_si256();
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const __m256i low = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&text[at]));
    const __m256i high = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&text[at]) + 1);
    const std::size_t left = text.size() - at;
    const std::uint64_t inside = left < 64 ? (1ULL << left) - 1 : ~0ULL;
    const std::uint64_t ends = (bits_of('\n', low, high) | bits_of('\r', low, high)) & inside;
    std::uint64_t bits = ends | (bits_of(delimiter, low, high) & inside);
    line_ends += _mm_popcnt_u64(ends);
    quotes |= bits_of(quote, low, high) & inside;
    beyond_ascii |= high_bits(low, high) & inside;

    // A fixed amount of work for each block, so that no branch depends on the data.
#pragma GCC unroll 8
    for (int part = 0; part < 8; ++part, bits >>= 8) {
      const auto* entry = reinterpret_cast<const __m128i*>(kBitPlaces[bits & 0xFF].data());
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                          _mm256_add_epi32(base, _mm256_cvtepu8_epi32(_mm_loadl_epi64(entry))));
      out += _mm_popcnt_u64(bits & 0xFF);
      base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
    }
  }
  return {static_cast<std::size_t>(out - places), line_ends, quotes != 0, beyond_ascii == 0};
}

// The 16 bytes from index n on keep the last n bytes of a vector.
constexpr auto kKeepLast = [] {
  std::array<char, 2 * kMostDigits> mask{};
  for (std::size_t at = kMostDigits; at < mask.size(); ++at) mask[at] = '\xFF';
  return mask;
}();

HW_AVX2 inline __m256i load_halves(const char* low, const char* high) {
  return _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(high),
                             reinterpret_cast<const __m128i*>(low));
}

// Two cells as digit values, each at the right of its half, with zeros before it.
HW_AVX2 inline __m256i load_digits(const char* a_end, std::size_t a_size, const char* b_end,
                                   std::size_t b_size) {
  const __m256i bytes = load_halves(a_end - kMostDigits, b_end - kMostDigits);
  return _mm256_and_si256(_mm256_xor_si256(bytes, _mm256_set1_epi8('0')),
                          load_halves(&kKeepLast[a_size], &kKeepLast[b_size]));
}

HW_AVX2 inline __m256i groups_of_four(__m256i digits) {
  const __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
  return _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
}

constexpr std::size_t kWriteAhead = 2048;  // bytes

HW_AVX2 DigitsRead read_digits_avx2(CellPlaces cells, std::size_t row, std::size_t end,
                                    std::int64_t* values) {
  const std::size_t stride = cells.stride;
  std::uint32_t all_filled = kMostDigits;
  for (const std::int32_t* at = cells.before + row * stride; row + 4 <= end;
       row += 4, at += 4 * stride) {
    const std::uint32_t a = at[1], b = at[stride + 1], c = at[2 * stride + 1],
                        d = at[3 * stride + 1];
    // Each is the cell's size plus 15: below 32 for up to 16 digits, and below 16 for none.
    const std::uint32_t a_size = a - at[0] + 14, b_size = b - at[stride] + 14,
                        c_size = c - at[2 * stride] + 14, d_size = d - at[3 * stride] + 14;
    if ((a_size | b_size | c_size | d_size) >= 2 * kMostDigits) break;
    all_filled &= a_size & b_size & c_size & d_size;
    // With provenance, cells are reused only when their window has closed, and have left the cache.
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(values + row) + kWriteAhead),
        1);

    const __m256i ac = load_digits(cells.text + a, a_size - 15UL, cells.text + c, c_size - 15UL);
    const __m256i bd = load_digits(cells.text + b, b_size - 15UL, cells.text + d, d_size - 15UL);
    const __m256i above_nine = _mm256_adds_epu8(_mm256_max_epu8(ac, bd), _mm256_set1_epi8(118));
    if (_mm256_movemask_epi8(above_nine) != 0) break;

    const __m256i eights =
        _mm256_madd_epi16(_mm256_packus_epi32(groups_of_four(ac), groups_of_four(bd)),
                          _mm256_set1_epi32(1 << 16 | 10'000));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(values + row),
                        _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100'000'000)),
                                         _mm256_srli_epi64(eights, 32)));
  }
  return {row, all_filled == 0};
}

#endif

}  // namespace

CsvScan CsvScan::portable() { return {connectors::find_separators, connectors::read_digits}; }

CsvScan CsvScan::fastest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return {find_separators_avx2, read_digits_avx2};
  }
#endif
  return portable();
}

}  // namespace hw::connectors
