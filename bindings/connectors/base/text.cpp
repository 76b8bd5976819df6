#include "bindings/connectors/base/text.hpp"

#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <iterator>

namespace hw::connectors {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

// Appends the first character, and returns the rest.
std::string_view fold_first(std::string& out, std::string_view text) {
  static const locale_t kUnicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const char* at = text.begin();
  if (is_ascii(*at) || kUnicode == nullptr ||
      utf8::find_invalid(at, at + std::min<std::size_t>(4, text.size())) == at) {
    out += to_lower(*at++);
    return {at, text.end()};
  }
  // By way of upper case, which unites the two Greek sigmas.
  const wint_t lower = ::towlower_l(::towupper_l(utf8::unchecked::next(at), kUnicode), kUnicode);
  if (lower == U'ß') {
    out += "ss";
  } else {
    utf8::unchecked::append(lower, std::back_inserter(out));
  }
  return {at, text.end()};
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return to_lower(x) == to_lower(y); });
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

std::string folded_case(std::string_view text) {
  std::string folded;
  while (!text.empty()) text = fold_first(folded, text);
  return folded;
}

void append_loose_name(std::string& out, std::string_view name) {
  while (!name.empty()) {
    const char byte = to_lower(name[0]);
    if (is_ascii(byte)) {
      if (is_digit(byte) || (byte >= 'a' && byte <= 'z')) out += byte;
      name.remove_prefix(1);
    } else {
      name = name.starts_with(kNoBreakSpace) ? name.substr(2) : fold_first(out, name);
    }
  }
}

std::string loose_name(std::string_view name) {
  std::string loose;
  append_loose_name(loose, name);
  return loose;
}

std::string excerpt(std::string_view text) {
  const std::string_view start = cut_to(text, 80);
  std::string out = "'";
  append_printable(out, start);
  return out += start.size() < text.size() ? "...'" : "'";
}

}  // namespace hw::connectors
