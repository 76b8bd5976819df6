#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/format.hpp"

namespace hw::connectors {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }
constexpr char to_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 'a' - 'A') : byte;
}

bool is_utf8(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

// Keeps only letters, in lower case, and digits, so that "Meter ID" finds the column meter_id.
void append_loose_name(std::string& out, std::string_view name);
std::string loose_name(std::string_view name);

// A user's text for a message: quoted, printable and short.
std::string excerpt(std::string_view text);

// Microseconds in the largest unit that divides them, as a table option takes it.
std::string format_duration(std::int64_t duration);

}  // namespace hw::connectors
