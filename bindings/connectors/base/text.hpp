#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/format.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"

namespace hw::connectors {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }
constexpr char to_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 'a' - 'A') : byte;
}

bool equal_ignoring_case(std::string_view a, std::string_view b);
// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

// In lower case, in any script. What is not UTF-8 stays as it is.
std::string folded_case(std::string_view text);
// Keeps only letters, so folded, and digits, so that "Meter ID" finds the column meter_id.
void append_loose_name(std::string& out, std::string_view name);
std::string loose_name(std::string_view name);

// A user's text for a message: quoted, printable and short.
std::string excerpt(std::string_view text);

}  // namespace hw::connectors
