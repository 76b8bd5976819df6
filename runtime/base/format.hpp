// How numbers, times and text are spelt in output and messages.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include "runtime/base/time.hpp"

namespace hw {

// Each `write_` function needs this much room at `to`, and returns the end of what it wrote.
inline constexpr std::size_t kLongestScalar = 32;

// What format_time gives, in two halves, for a caller that writes many times of one day.
struct DayAndClock {
  std::int64_t days;   // since 1970
  std::int64_t clock;  // microseconds since midnight
};
DayAndClock split_time(std::int64_t time);
char* write_date(char* to, std::int64_t days);
char* write_clock(char* to, std::int64_t microseconds);

// The shortest digits that read back as the same double, never looking like an integer.
char* write_real(char* to, double value);

// As PostgreSQL does: \x and two digits for each byte.
void append_hex(std::string& out, std::string_view bytes);
// The inside of a JSON string. `text` must be UTF-8.
void append_json_escaped(std::string& out, std::string_view text);
// The same, with its quotes.
void append_json_string(std::string& out, std::string_view text);
// Writes as escapes what could move a terminal's cursor, reorder its text, or is not UTF-8.
// Characters in `kept` pass, and those in `escaped` get a backslash.
void append_printable(std::string& out, std::string_view text, std::string_view kept = {},
                      std::string_view escaped = {});

// Of the constants of the C ABI: "late", say, "table" and "dropped".
std::string_view reason_name(std::uint32_t reason);
std::string_view stream_kind_name(std::uint32_t kind);
std::string_view finding_name(std::uint32_t kind);

// At most `bytes` from the start, without cutting a character.
std::string_view cut_to(std::string_view text, std::size_t bytes);
// "1 row", "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace hw
