#include <lz4.h>

#include <bit>
#include <cstring>

#include "forward/packing/packed_arrays.hpp"
#include "runtime/base/vectorized.hpp"

namespace hw {
namespace {

// Memory beyond this is given back, so that one huge event does not keep it.
constexpr std::size_t kKeptBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxVarintBytes = 10;
// Entries are stored 8 bytes at a time, so there must be room past the last.
constexpr std::size_t kMaxBlockBytes = 2 + 2 * kMaxVarintBytes + 8 * (kArrayBlock + 1);

char* write_varint(char* to, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

std::uint64_t zigzag(std::uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }

// Some entries lie from `least` to `least + spread`.
struct Extent {
  std::uint64_t least;
  std::uint64_t spread;
};

Extent extent_of(const std::int64_t* values, std::size_t count) {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (std::size_t i = 0; i < count; ++i) {
    least = std::min(least, values[i]);
    greatest = std::max(greatest, values[i]);
  }
  const auto first = static_cast<std::uint64_t>(least);
  return {first, static_cast<std::uint64_t>(greatest) - first};
}

bool has_one_step(const std::uint64_t* values, std::size_t count, std::uint64_t step) {
  if (values[count - 1] - values[0] != step * (count - 1)) return false;
  std::uint64_t differences = 0;
  std::uint64_t expected = values[0];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i, expected += step) differences |= values[i] ^ expected;
  return differences == 0;
}

// A sample is enough, as it only decides whether differences are worth trying.
bool seems_to_ascend(const std::int64_t* values, std::size_t count) {
  constexpr std::size_t kSamples = 8;
  const std::size_t stride = (count - 1) / kSamples;
  bool ascends = stride > 0;
  for (std::size_t i = 0; i < kSamples; ++i)
    ascends &= values[i * stride] <= values[(i + 1) * stride];
  return ascends;
}

// Divides each entry less `extent.least` by 10^kPower, unless one is not a multiple. A product with
// the inverse of 5^kPower, rotated, is the quotient of a multiple, and larger for any other number.
template <int kPower>
bool divide(const std::uint64_t* entries, std::size_t count, Extent extent, std::uint64_t* into) {
  constexpr std::uint64_t kDivisor = kPower == 6 ? 1'000'000 : 1'000;
  constexpr std::uint64_t kInverse = kPower == 6 ? 0x790f'b656'68c2'6139 : 0x1cac'0831'26e9'78d5;
  static_assert((kDivisor >> kPower) * kInverse == 1);
  if (extent.spread % kDivisor != 0) return false;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < count; ++i) {
    into[i] = std::rotr((entries[i] - extent.least) * kInverse, kPower);
    bits |= into[i];
  }
  return bits < std::bit_floor(UINT64_MAX / kDivisor);
}

// Past one byte, whole bytes are faster to write than the bits that they waste.
unsigned width_for(std::uint64_t spread) {
  const unsigned bits = std::bit_width(spread);
  return bits <= 8 ? bits : (bits + 7) / 8 * 8;
}

// Joins the low `width` bits of each of eight bytes: by twos, by fours, and then all.
std::uint64_t join_bits(std::uint64_t bytes, unsigned width) {
  bytes = (bytes & 0x00ff'00ff'00ff'00ff) | (bytes & 0xff00'ff00'ff00'ff00) >> (8 - width);
  bytes = (bytes & 0x0000'ffff'0000'ffff) | (bytes & 0xffff'0000'ffff'0000) >> (16 - 2 * width);
  return (bytes & 0xffff'ffff) | (bytes & 0xffff'ffff'0000'0000) >> (32 - 4 * width);
}

char* write_entries(char* __restrict to, const std::uint64_t* __restrict entries, std::size_t count,
                    std::uint64_t least, unsigned width) {
  char* const end = to + (count * width + 7) / 8;
  if (width > 8) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i, to += width / 8) {
      const std::uint64_t entry = entries[i] - least;
      std::memcpy(to, &entry, sizeof entry);
    }
  } else if (width > 0) {
    for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<char>(entries[i] - least);
    std::memset(to + count, 0, 8);
    for (std::size_t group = 0; width < 8 && 8 * group < count; ++group) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, to + 8 * group, sizeof bytes);
      bytes = join_bits(bytes, width);
      std::memcpy(to + width * group, &bytes, sizeof bytes);
    }
  }
  return end;
}

// Returns the end of what it wrote.
HW_VECTORIZED char* write_block(char* to, const std::int64_t* values, std::size_t count) noexcept {
  const auto* entries = reinterpret_cast<const std::uint64_t*>(values);
  const std::uint64_t first = entries[0];
  std::uint64_t differences[kArrayBlock];
  std::uint64_t quotients[kArrayBlock];

  Extent extent{count > 1 ? entries[1] - first : 0, 0};
  bool is_delta = has_one_step(entries, count, extent.least);
  if (!is_delta) extent = extent_of(values, count);
  if (extent.spread > 15 && seems_to_ascend(values, count)) {
    for (std::size_t i = 1; i < count; ++i) differences[i - 1] = entries[i] - entries[i - 1];
    const Extent steps = extent_of(reinterpret_cast<std::int64_t*>(differences), count - 1);
    is_delta = steps.spread < extent.spread;
    if (is_delta) {
      extent = steps;
      entries = differences;
    }
  }
  if (is_delta) --count;

  // Times are often whole seconds or milliseconds.
  const std::uint64_t base = extent.least;
  unsigned power = 0;
  if (extent.spread != 0 && divide<6>(entries, count, extent, quotients)) {
    power = 6;
  } else if (extent.spread != 0 && divide<3>(entries, count, extent, quotients)) {
    power = 3;
  }
  if (power != 0) {
    entries = quotients;
    extent = {0, extent.spread / (power == 6 ? 1'000'000 : 1'000)};
  }

  const unsigned width = width_for(extent.spread);
  *to++ = static_cast<char>(width);
  *to++ = static_cast<char>(power << 1 | (is_delta ? 1 : 0));
  to = write_varint(to, zigzag(base));
  if (is_delta) to = write_varint(to, zigzag(first));
  return write_entries(to, entries, count, extent.least, width);
}

}  // namespace

void ArrayWriter::put(const std::uint64_t* values, std::size_t count) {
  for (std::size_t first = 0; first < count; first += kArrayBlock) {
    put_block(reinterpret_cast<const std::int64_t*>(values + first),
              std::min(kArrayBlock, count - first));
  }
  unpacked_bytes_ += count * sizeof *values;
}

void ArrayWriter::put_block(const std::int64_t* values, std::size_t count) {
  const char* end = write_block(bytes_.extend(kMaxBlockBytes), values, count);
  bytes_.resize(end - bytes_.data());
}

void ArrayWriter::put_lengths(std::uint32_t start, const std::uint32_t* ends, std::size_t count) {
  put_blocks(count, [=](std::size_t first, std::size_t size, std::uint64_t* into) {
    into[0] = ends[first] - (first == 0 ? start : ends[first - 1]);
    for (std::size_t i = 1; i < size; ++i) into[i] = ends[first + i] - ends[first + i - 1];
  });
}

void ArrayWriter::put_varint(std::uint64_t value) {
  const char* end = write_varint(bytes_.extend(kMaxVarintBytes), value);
  bytes_.resize(end - bytes_.data());
}

void ArrayWriter::put_bytes(std::string_view bytes, bool try_compression) {
  unpacked_bytes_ += bytes.size();
  Buffer<char> compressed;
  if (try_compression && bytes.size() <= LZ4_MAX_INPUT_SIZE) {
    compressed.resize(bytes.size() / 8 * 7);  // LZ4 gives 0 if it cannot save this much
    compressed.resize(LZ4_compress_default(bytes.data(), compressed.data(),
                                           static_cast<int>(bytes.size()),
                                           static_cast<int>(compressed.size())));
  }
  put_varint(bytes.size());
  put_varint(compressed.size());
  bytes_.append(compressed.empty() ? bytes : std::span<const char>(compressed));
}

std::string_view ArrayWriter::finish() {
  const std::size_t excess = unpacked_bytes_ - std::min(unpacked_bytes_, kUnpackedAllowance);
  bytes_.resize(std::max(bytes_.size(), (excess + kMaxUnpackedRatio - 1) / kMaxUnpackedRatio), 0);
  return {bytes_.data(), bytes_.size()};
}

void ArrayWriter::clear() {
  if (bytes_.size() > kKeptBytes) bytes_ = {};
  bytes_.clear();
  unpacked_bytes_ = 0;
}

}  // namespace hw
