#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace hw::cli {

// Gathers small pieces for a string. Appending each to it directly would cost a call apiece.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}
  Writer(const Writer&) = delete;

  Writer& operator+=(char byte) {
    *room(1) = byte;
    ++size_;
    return *this;
  }
  Writer& operator+=(std::string_view text) {
    if (text.size() > pieces_.size()) {
      flush();
      out_ += text;
    } else {
      size_ += text.copy(room(text.size()), text.size());
    }
    return *this;
  }
  // Returns the digits, borrowed until the next piece.
  template <class Number>
  std::string_view add_number(Number number) {
    constexpr std::size_t kLongest = 32;
    char* const start = room(kLongest);
    const std::string_view digits(start, std::to_chars(start, start + kLongest, number).ptr);
    size_ += digits.size();
    return digits;
  }

  // Call it after the last piece.
  void flush() {
    out_.append(pieces_.data(), size_);
    size_ = 0;
  }

 private:
  char* room(std::size_t bytes) {
    if (size_ + bytes > pieces_.size()) flush();
    return pieces_.data() + size_;
  }

  std::string& out_;
  std::array<char, 2048> pieces_;
  std::size_t size_ = 0;
};

// Runs `write` on a Writer for `out`.
template <class Write>
void write_to(std::string& out, Write write) {
  Writer writer(out);
  write(writer);
  writer.flush();
}

}  // namespace hw::cli
