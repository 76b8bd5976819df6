#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/base/format.hpp"
#include "runtime/base/time.hpp"

namespace hw::print {

// Text that is printed again and again, such as a column's name. It is padded, so that a short one
// can be copied with a few instructions of fixed size.
class Label {
 public:
  static constexpr std::size_t kShort = 32;

  Label() = default;
  explicit Label(std::string text) : size_(text.size()), padded_(std::move(text)) {
    padded_.append(kShort, '\0');
  }

  std::string_view text() const { return {padded_.data(), size_}; }

 private:
  std::size_t size_ = 0;
  std::string padded_ = std::string(kShort, '\0');
};

// Writes a number below 10^8 without a branch: all eight digits are worked out at once, one in each
// byte of a word, and then the leading zeros are shifted out.
inline char* write_short_number(char* to, std::uint32_t value) {
  const std::uint64_t fours = value / 10'000 | std::uint64_t{value % 10'000} << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F'0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F'000F000F;
  const std::uint64_t digits = tens | (twos - 10 * tens) << 8;
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  const std::uint64_t text = (digits | 0x30303030'30303030) >> 8 * zeros;
  std::memcpy(to, &text, sizeof text);
  return to + 8 - zeros;
}

// Gathers text, and gives it to a sink in pieces of under 100 KiB.
class OutputBuffer {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit OutputBuffer(Sink sink) : sink_(std::move(sink)) { end_ = bytes_.data(); }
  OutputBuffer(const OutputBuffer&) = delete;
  OutputBuffer& operator=(const OutputBuffer&) = delete;

  void add(char byte) {
    char* const to = room();
    *to = byte;
    end_ = to + 1;
  }

  void add(std::string_view text) {
    if (text.size() > kRoom) return add_long(text);
    char* const to = room();
    end_ = to + text.copy(to, text.size());
  }

  void add(const Label& label) {
    const std::string_view text = label.text();
    if (text.size() > Label::kShort) return add_long(text);
    char* const to = room();
    std::memcpy(to, text.data(), Label::kShort);
    end_ = to + text.size();
  }

  void add_integer(std::int64_t value) {
    if (value < 0) add('-');
    add_unsigned(value < 0 ? -static_cast<std::uint64_t>(value) : value);
  }

  void add_unsigned(std::uint64_t value) {
    char* const to = room();
    const bool is_short = value < 100'000'000 && std::endian::native == std::endian::little;
    end_ = is_short ? write_short_number(to, value) : write_long_number(to, value);
  }

  void add_real(double value) { end_ = write_real(room(), value); }

  void add_time(Time time) {
    SpeltTime& spelt = times_[static_cast<std::uint64_t>(time) * 0x9E3779B97F4A7C15 >> 56];
    if (spelt.time != time || spelt.size == 0) [[unlikely]] {
      spell(time, spelt);
    }
    const std::size_t size = spelt.size;
    char* const to = room();
    std::memcpy(to, spelt.text, sizeof spelt.text);
    end_ = to + size;
  }

  // What follows the stream's name in an id: ":42", or ".3:42" outside partition 0.
  void add_id_suffix(std::uint32_t partition, std::uint64_t number, char separator = ':') {
    if (partition != 0) {
      add('.');
      add_unsigned(partition);
    }
    add(separator);
    add_unsigned(number);
  }

  // Adds what `append` appends to a string. It is the slow way, for text that needs escapes.
  template <class Append>
  [[gnu::noinline]] void add_with(const Append& append) {
    std::string text;
    append(text);
    add_long(text);
  }

  // Call it between rows or explanations, so that a piece ends inside one only if that is long.
  void flush_if_large() {
    if (end_ >= bytes_.data() + kLargePiece) flush();
  }
  // If the sink throws, the text is dropped rather than offered again.
  void flush();

 private:
  static constexpr std::size_t kRoom = 64;
  static constexpr std::size_t kLargePiece = 64 << 10;

  struct SpeltTime {
    Time time = 0;
    std::size_t size = 0;
    char text[kLongestScalar] = {};
  };

  // Where at least kRoom bytes can be written.
  char* room() {
    if (end_ > bytes_.data() + (bytes_.size() - kRoom)) [[unlikely]] {
      flush();
    }
    return end_;
  }
  void add_long(std::string_view text);
  static char* write_long_number(char* to, std::uint64_t value);
  void spell(Time time, SpeltTime& spelt);

  Sink sink_;
  char* end_;
  std::array<SpeltTime, 256> times_;  // by hash: the rows of a window share few times
  SpeltTime date_;                    // the last that was spelt, with days for its `time`
  std::array<char, kLargePiece + kLargePiece / 2> bytes_;
};

// Whether every byte is printable ASCII other than a quote or a backslash.
inline bool needs_no_escapes(std::string_view text) {
  bool is_plain = true;
  for (const char byte : text)
    is_plain &= byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  return is_plain;
}

}  // namespace hw::print
