#include "runtime/syntax/escapes.hpp"

#include <utf8cpp/utf8/unchecked.h>

#include <charconv>
#include <iterator>
#include <utility>

namespace hw::sql {
namespace {

// Builds text from bytes and code points, which may be the two halves of a UTF-16 pair.
class TextBuilder {
 public:
  explicit TextBuilder(SqlLocation location) : location_(location) {}

  void add_byte(char byte) {
    expect(first_half_ == 0);
    text_ += byte;
  }

  // Takes it from the start of `rest`, where it has so many hexadecimal digits.
  void add_code_point(std::string_view& rest, std::size_t digits) {
    std::uint32_t code = 0;
    expect(rest.size() >= digits &&
           std::from_chars(rest.begin(), rest.begin() + digits, code, 16).ptr ==
               rest.begin() + digits);
    rest.remove_prefix(digits);
    expect(code > 0 && code <= 0x10FFFF && (first_half_ != 0) == (code >> 10 == 0xDC00 >> 10));
    if (code >> 10 == 0xD800 >> 10) {
      first_half_ = code;
      return;
    }
    if (first_half_ != 0)
      code = 0x10000 + ((std::exchange(first_half_, 0) & 0x3FF) << 10 | (code & 0x3FF));
    utf8::unchecked::append(code, std::back_inserter(text_));
  }

  std::string finish() && {
    expect(first_half_ == 0);
    return std::move(text_);
  }

 private:
  void expect(bool holds) const {
    if (!holds) refuse(location_, "this has a Unicode escape that is no character");
  }

  SqlLocation location_;
  std::string text_;
  std::uint32_t first_half_ = 0;
};

// Takes up to `most` digits as one byte. False if there are none.
bool add_number(std::string_view& rest, std::size_t first, std::size_t most, int base,
                TextBuilder& to) {
  const std::string_view digits = rest.substr(first, most);
  unsigned number = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), number, base).ptr;
  if (end == digits.begin()) return false;
  to.add_byte(static_cast<char>(number));
  rest = {end, rest.end()};
  return true;
}

char take_byte(std::string_view& rest) { return std::exchange(rest, rest.substr(1))[0]; }

}  // namespace

std::string without_backslashes(std::string_view text, SqlLocation location) {
  constexpr std::string_view kLetters = "bfnrt";
  TextBuilder built(location);
  while (!text.empty()) {
    if (const char byte = take_byte(text); byte != '\\' || text.empty()) {
      built.add_byte(byte);
    } else if (text[0] == 'u' || text[0] == 'U') {
      built.add_code_point(text, take_byte(text) == 'u' ? 4 : 8);
    } else if (!(text[0] == 'x' ? add_number(text, 1, 2, 16, built)
                                : add_number(text, 0, 3, 8, built))) {
      const char letter = take_byte(text);
      const std::size_t known = kLetters.find(letter);
      built.add_byte(known == std::string_view::npos ? letter : "\b\f\n\r\t"[known]);
    }
  }
  return std::move(built).finish();
}

std::string without_unicode_escapes(std::string_view text, char escape, SqlLocation location) {
  TextBuilder built(location);
  while (!text.empty()) {
    if (const char byte = take_byte(text); byte != escape) {
      built.add_byte(byte);
    } else if (text.starts_with(escape)) {
      built.add_byte(take_byte(text));
    } else {
      const bool is_long = text.starts_with('+');
      if (is_long) text.remove_prefix(1);
      built.add_code_point(text, is_long ? 6 : 4);
    }
  }
  return std::move(built).finish();
}

}  // namespace hw::sql
