#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/provenance/columnar/chunk.hpp"

// The words of a checkpoint: 64-bit little-endian numbers, and arrays that start with their length
// in bytes and are padded to a word. State is saved by what it means, never as it lies in memory.
namespace hw::engine {

class Ancestry;

std::uint64_t checksum(std::string_view bytes);

class Saver {
 public:
  explicit Saver(Ancestry& ancestry) : ancestry_(ancestry) {}

  template <class... Numbers>
  void operator()(const Numbers&... numbers) {
    (put(numbers), ...);
  }

  template <class T>
  void array(std::span<const T> values) {
    bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  void bytes(std::string_view bytes);
  void columns(Views columns, std::size_t rows);
  void id(const std::optional<InputId>& id);

  // Every stored row that is held or pinned, once. It comes before any `refs`.
  void stored_rows();
  void refs(Refs refs);
  // The members of a window's groups: `rows`, and the group that each is in.
  void members(Refs rows, Selection groups);

  Buffer<char>& output() { return output_; }

 private:
  template <class Number>
  void put(Number number) {
    const auto word = static_cast<std::int64_t>(number);
    std::memcpy(output_.extend(sizeof word), &word, sizeof word);
  }
  void put(double real) { put(std::bit_cast<std::int64_t>(real)); }
  void put(const std::string& text) { bytes(text); }

  Ancestry& ancestry_;
  Buffer<char> output_;
};

// What it gives is borrowed from its input. Whatever does not add up throws Code::corrupt.
class Loader {
 public:
  // `input` is aligned to a word.
  Loader(std::string_view input, Ancestry& ancestry) : rest_(input), ancestry_(ancestry) {}

  static void expect(bool holds);
  // Expressions count on text being UTF-8, and on times being far from overflow.
  static void expect_sound(const Value& cell);

  template <class... Numbers>
  void operator()(Numbers&... numbers) {
    (take(numbers), ...);
  }
  std::int64_t word();
  // A number from 0 to `most`.
  std::size_t count(std::size_t most);
  // How many entries follow, each of which takes at least a word.
  std::size_t entries() { return count(rest_.size() / sizeof(std::int64_t)); }
  Reason reason();
  Time time();  // also kNoTime or kEndOfTime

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
  // `size` numbers, each below `end`.
  Selection indices(std::size_t size, std::size_t end);
  std::span<const Time> times();
  std::vector<ColumnView> columns(std::span<const Type> types, std::size_t rows);
  std::optional<InputId> id(std::size_t streams);

  void stored_rows();
  // Appends `size` references, or none with provenance off. The loader holds them until finish().
  void refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent = false);
  // The same, with a hold for the caller.
  void held_refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent = false);
  // Appends held members to `rows`, and gives the group of each, which is below `group_count`.
  Selection members(std::size_t group_count, Buffer<Ref>& rows);
  void finish();

  std::int64_t version = 0;  // of the checkpoint's format

 private:
  template <class Number>
  void take(Number& number) {
    number = static_cast<Number>(word());
  }
  void take(double& real) { real = std::bit_cast<double>(word()); }
  void take(std::string& text) { text = bytes(); }
  void load_piece(Store& store, std::size_t rows, std::size_t possible_parents);

  std::string_view rest_;
  Ancestry& ancestry_;
  Buffer<Ref> loaded_;  // by position in the checkpoint
};

}  // namespace hw::engine
