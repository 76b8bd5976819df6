#include <lz4.h>

#include <cstring>

#include "forward/packing/packed_arrays.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

std::uint64_t unzigzag(std::uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

[[noreturn]] void fail_too_large() {
  fail(Code::corrupt, "an event would unpack to more than {} bytes and {} times its size",
       kUnpackedAllowance, kMaxUnpackedRatio);
}

}  // namespace

void fail_malformed(std::string_view what) { fail(Code::corrupt, "a packed event has {}", what); }

void ArrayReader::expect(std::uint64_t count) const {
  if (count > allowance_ / sizeof(std::uint64_t)) fail_too_large();
}

void ArrayReader::get(std::uint64_t* values, std::size_t count) {
  expect(count);
  allowance_ -= count * sizeof *values;
  for (std::size_t first = 0; first < count; first += kArrayBlock) {
    get_block(values + first, std::min(kArrayBlock, count - first));
  }
}

void ArrayReader::get(Buffer<std::uint64_t>& into, std::size_t count) {
  expect(count);
  get(into.extend(count), count);
}

void ArrayReader::get(Buffer<std::uint32_t>& into, std::size_t count) {
  expect(count);
  std::uint32_t* to = into.extend(count);
  std::uint64_t block[kArrayBlock];
  for (std::size_t first = 0; first < count; first += kArrayBlock) {
    const std::size_t size = std::min(kArrayBlock, count - first);
    get(block, size);
    for (std::size_t i = 0; i < size; ++i) {
      if (block[i] > UINT32_MAX) fail_malformed("a length or position beyond 32 bits");
      to[first + i] = static_cast<std::uint32_t>(block[i]);
    }
  }
}

std::size_t ArrayReader::get_ends(Buffer<std::uint32_t>& ends, std::size_t count) {
  ends.clear();
  get(ends, count);
  std::uint64_t total = 0;
  for (std::uint32_t& end : ends) end = static_cast<std::uint32_t>(total += end);
  if (total > UINT32_MAX) fail_too_large();
  return total;
}

void ArrayReader::get_block(std::uint64_t* values, std::size_t count) {
  const std::string_view header = take(2);
  const unsigned width = static_cast<std::uint8_t>(header[0]);
  const unsigned power = static_cast<std::uint8_t>(header[1]) >> 1;
  const bool is_delta = (header[1] & 1) != 0;
  if (width > 64 || (width > 8 && width % 8 != 0) || (power != 0 && power != 3 && power != 6)) {
    fail_malformed("a block of an unknown form");
  }
  const std::uint64_t scale = power == 6 ? 1'000'000 : power == 3 ? 1'000 : 1;
  const std::uint64_t base = unzigzag(get_varint());
  std::uint64_t previous = 0;
  if (is_delta) {
    previous = *values++ = unzigzag(get_varint());
    --count;
  }

  // Entries are loaded 8 bytes at a time, from a copy with room past the last.
  char entries[8 * (kArrayBlock + 1)];
  const std::string_view bytes = take((count * width + 7) / 8);
  std::memset(entries + bytes.copy(entries, bytes.size()), 0, 8);
  const std::uint64_t mask = width == 64 ? UINT64_MAX : (std::uint64_t{1} << width) - 1;
  const std::uint64_t carried = is_delta ? UINT64_MAX : 0;
  for (std::size_t i = 0, bit = 0; i < count; ++i, bit += width) {
    std::uint64_t word = 0;
    std::memcpy(&word, entries + bit / 8, sizeof word);
    previous = values[i] = (previous & carried) + base + (word >> bit % 8 & mask) * scale;
  }
}

std::uint64_t ArrayReader::get_varint() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(take(1)[0]);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  fail_malformed("a number of more than 64 bits");
}

std::uint32_t ArrayReader::get_count(std::size_t most) {
  const std::uint64_t count = get_varint();
  if (count > most) fail_malformed("a count or index beyond its limit");
  return static_cast<std::uint32_t>(count);
}

std::string_view ArrayReader::get_bytes() {
  const std::uint64_t size = get_varint();
  const std::uint64_t compressed_size = get_varint();
  if (size > allowance_) fail_too_large();
  allowance_ -= size;
  if (compressed_size == 0) return take(size);

  const std::string_view compressed = take(compressed_size);
  if (size > LZ4_MAX_INPUT_SIZE || compressed_size >= size) fail_malformed("bad compressed bytes");
  decompressed_.resize(size);
  const int made = LZ4_decompress_safe(compressed.data(), decompressed_.data(),
                                       static_cast<int>(compressed.size()), static_cast<int>(size));
  if (std::cmp_not_equal(made, size)) fail_malformed("bad compressed bytes");
  return {decompressed_.data(), size};
}

std::string_view ArrayReader::take(std::size_t size) {
  if (size > rest_.size()) fail_malformed("arrays that are cut short");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

}  // namespace hw
