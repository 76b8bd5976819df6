#include "bindings/connectors/base/text.hpp"

#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <array>
#include <utility>

namespace hw::connectors {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

}  // namespace

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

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

void append_loose_name(std::string& out, std::string_view name) {
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char byte = to_lower(name[at]);
    if (name.substr(at).starts_with(kNoBreakSpace)) {
      ++at;
    } else if (is_digit(byte) || (byte >= 'a' && byte <= 'z') || !is_ascii(byte)) {
      out += byte;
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

std::string format_duration(std::int64_t duration) {
  constexpr std::array<std::pair<std::int64_t, std::string_view>, 5> kUnits{{
      {86'400'000'000, "day"},
      {3'600'000'000, "hour"},
      {60'000'000, "minute"},
      {1'000'000, "second"},
      {1'000, "millisecond"},
  }};
  for (const auto& [size, name] : kUnits) {
    if (duration % size == 0) return counted(duration / size, name);
  }
  return counted(duration, "microsecond");
}

}  // namespace hw::connectors
