#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/buffer.hpp"

// The words of a checkpoint: 64-bit little-endian numbers, and arrays that start with their length
// in bytes and are padded to a word.
namespace hw {

class WordWriter {
 public:
  template <class... Numbers>
  void operator()(const Numbers&... numbers) {
    (put(numbers), ...);
  }

  template <class T>
  void array(std::span<const T> values) {
    bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  void bytes(std::string_view bytes);

  Buffer<char>& output() { return output_; }

 private:
  template <class Number>
  void put(Number number) {
    const auto word = static_cast<std::int64_t>(number);
    std::memcpy(output_.extend(sizeof word), &word, sizeof word);
  }
  void put(double real) { put(std::bit_cast<std::int64_t>(real)); }
  void put(const std::string& text) { bytes(text); }

  Buffer<char> output_;
};

// What it gives is borrowed from its input. Whatever does not add up throws Code::corrupt.
class WordReader {
 public:
  // To read arrays of numbers, `input` must be aligned to a word.
  explicit WordReader(std::string_view input) : rest_(input) {}

  static void expect(bool holds);

  template <class... Numbers>
  void operator()(Numbers&... numbers) {
    (take(numbers), ...);
  }
  std::int64_t word();
  // A number from 0 to `most`.
  std::size_t count(std::size_t most);
  // How many entries follow, each of which takes at least a word.
  std::size_t entries() { return count(rest_.size() / sizeof(std::int64_t)); }

  template <class T>
  std::span<const T> array() {
    const std::string_view all = bytes();
    expect(all.size() % sizeof(T) == 0);
    return {reinterpret_cast<const T*>(all.data()), all.size() / sizeof(T)};
  }
  template <class T>
  std::span<const T> array(std::size_t size) {
    const std::span<const T> values = array<T>();
    expect(values.size() == size);
    return values;
  }
  std::string_view bytes();

  bool is_at_end() const { return rest_.empty(); }

 private:
  template <class Number>
  void take(Number& number) {
    number = static_cast<Number>(word());
  }
  void take(double& real) { real = std::bit_cast<double>(word()); }
  void take(std::string& text) { text = bytes(); }

  std::string_view rest_;
};

std::uint64_t checksum(std::string_view bytes);

// A checkpoint starts with three words: its magic, its version, and a checksum of all that follows.
struct CheckpointHeader {
  std::string_view magic;
  std::int64_t version;  // the latest

  void begin(WordWriter& writer) const;
  // Fills the checksum in, and gives the whole checkpoint.
  static Buffer<char> finish(WordWriter& writer);
  // `reader` is at the start of `checkpoint`. Returns the version.
  std::int64_t read(std::string_view checkpoint, WordReader& reader) const;
};

}  // namespace hw
