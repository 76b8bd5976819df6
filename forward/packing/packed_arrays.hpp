#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/buffer.hpp"

// Arrays of integers, bit-packed a block at a time: what the events of version 2 are made of.
// docs/frames.md gives the layout. An array does not state its length, so its reader must know it.
namespace hw {

inline constexpr std::size_t kArrayBlock = 256;

// A few bytes can stand for many values, so what one event may unpack to is bounded by its size.
// A value counts as 8 bytes, and text as its length.
inline constexpr std::size_t kUnpackedAllowance = 4096;
inline constexpr std::size_t kMaxUnpackedRatio = 128;

class ArrayWriter {
 public:
  // Appends the array that `fill(first, count, into)` gives, a block at a time.
  template <class Fill>
  void put_blocks(std::size_t count, Fill fill) {
    std::uint64_t block[kArrayBlock];
    for (std::size_t first = 0; first < count; first += kArrayBlock) {
      const std::size_t size = std::min(kArrayBlock, count - first);
      fill(first, size, block);
      put(block, size);
    }
  }

  void put(const std::uint64_t* values, std::size_t count);
  void put(const std::int64_t* values, std::size_t count) {
    put(reinterpret_cast<const std::uint64_t*>(values), count);
  }
  template <class Narrow>
  void put(const Narrow* values, std::size_t count) {
    put_blocks(count, [values](std::size_t first, std::size_t size, std::uint64_t* into) {
      std::copy_n(values + first, size, into);
    });
  }
  // The length of each of `count` lists, the first of which starts at `start`.
  void put_lengths(std::uint32_t start, const std::uint32_t* ends, std::size_t count);

  void put_varint(std::uint64_t value);
  // Compresses the bytes if `try_compression` is set and that pays.
  void put_bytes(std::string_view bytes, bool try_compression = false);

  // Ends an event, with zeros if it would otherwise unpack to too much for its size.
  std::string_view finish();
  void clear();

 private:
  void put_block(const std::int64_t* values, std::size_t count);

  Buffer<char> bytes_;
  std::size_t unpacked_bytes_ = 0;
};

// Reads untrusted arrays, which it borrows. Whatever is malformed throws Code::corrupt.
class ArrayReader {
 public:
  explicit ArrayReader(std::string_view bytes)
      : rest_(bytes), allowance_(kUnpackedAllowance + kMaxUnpackedRatio * bytes.size()) {}

  void get(std::uint64_t* values, std::size_t count);
  // These append. The second refuses a value that does not fit.
  void get(Buffer<std::uint64_t>& into, std::size_t count);
  void get(Buffer<std::uint32_t>& into, std::size_t count);
  // Turns the lengths of `count` lists into their ends, and returns the last.
  std::size_t get_ends(Buffer<std::uint32_t>& ends, std::size_t count);

  std::uint64_t get_varint();
  std::uint32_t get_count(std::size_t most = UINT32_MAX);
  // Good until the next call.
  std::string_view get_bytes();

 private:
  // Comes before making room for `count` values, and throws if so many cannot follow.
  void expect(std::uint64_t count) const;
  void get_block(std::uint64_t* values, std::size_t count);
  std::string_view take(std::size_t size);

  std::string_view rest_;
  std::size_t allowance_;
  Buffer<char> decompressed_;
};

[[noreturn]] void fail_malformed(std::string_view what);

}  // namespace hw
