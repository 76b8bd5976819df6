#include "runtime/base/format.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "runtime/base/time.hpp"

namespace hw {
namespace {

using namespace std::string_view_literals;

char* write_text(char* to, std::string_view text) { return to + text.copy(to, text.size()); }

template <int Width>
char* write_digits(char* to, std::uint32_t value, char after) {
#pragma GCC unroll 6
  for (int digit = Width - 1; digit >= 0; --digit, value /= 10) {
    to[digit] = static_cast<char>('0' + value % 10);
  }
  to[Width] = after;
  return to + Width + 1;
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

// The C1 controls, the separators of lines and paragraphs, and the marks that reorder text.
bool is_control(std::uint32_t code) {
  return (code >= 0x80 && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

void append_escape(std::string& out, char byte) {
  if (const auto index = "\n\r\t"sv.find(byte); index != std::string_view::npos) {
    out.append(1, '\\').append(1, "nrt"[index]);
  } else {
    append_hex(out, {&byte, 1});
  }
}

// Constants count from 1.
std::string_view name_of(std::uint32_t constant, std::initializer_list<std::string_view> names) {
  return constant >= 1 && constant <= names.size() ? names.begin()[constant - 1] : "unknown";
}

}  // namespace

DayAndClock split_time(Time time) {
  const Duration rest = time % kDay;
  return rest < 0 ? DayAndClock{time / kDay - 1, rest + kDay} : DayAndClock{time / kDay, rest};
}

char* write_date(char* to, std::int64_t days) {
  // The calendar repeats every 400 years, which brings any time within the years of std::chrono.
  constexpr std::int64_t kCycleDays = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days % kCycleDays))};
  const std::int64_t year = static_cast<int>(date.year()) + days / kCycleDays * 400;
  if (year < 0) *to++ = '-';
  if (std::abs(year) > 9999) to = std::to_chars(to, to + 2, std::abs(year) / 10'000).ptr;
  to = write_digits<4>(to, static_cast<std::uint32_t>(std::abs(year)), '-');
  to = write_digits<2>(to, static_cast<unsigned>(date.month()), '-');
  return write_digits<2>(to, static_cast<unsigned>(date.day()), 'T');
}

char* write_clock(char* to, std::int64_t microseconds) {
  const auto seconds = static_cast<std::uint32_t>(microseconds / kSecond);
  const auto fraction = static_cast<std::uint32_t>(microseconds % kSecond);
  to = write_digits<2>(to, seconds / 3600, ':');
  to = write_digits<2>(to, seconds / 60 % 60, ':');
  to = write_digits<2>(to, seconds % 60, fraction == 0 ? 'Z' : '.');
  return fraction == 0 ? to : write_digits<6>(to, fraction, 'Z');
}

std::string format_time(Time time) {
  char text[2 * kLongestScalar];
  const auto [days, clock] = split_time(time);
  return {text, write_clock(write_date(text, days), clock)};
}

char* write_real(char* to, double value) {
  if (std::isnan(value)) return write_text(to, "NaN");
  if (std::isinf(value)) return write_text(to, value > 0 ? "Infinity" : "-Infinity");
  char* const end = std::to_chars(to, to + kLongestScalar, value).ptr;
  const bool looks_whole = std::none_of(to, end, [](char c) { return c == '.' || c == 'e'; });
  return looks_whole ? write_text(end, ".0") : end;
}

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += "\\x";
  for (const char byte : bytes) {
    out += kDigits[byte >> 4 & 0xF];
    out += kDigits[byte & 0xF];
  }
}

// DEL and the C1 controls are escaped too, as JSON often ends up on a terminal.
void append_json_escaped(std::string& out, std::string_view text) {
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte > '"' && byte != '\\' && byte < 0x7F) continue;
    const bool is_c1 = byte == 0xC2 && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    if (byte == ' ' || byte == '!' || (byte > 0x7F && !is_c1)) continue;

    out += text.substr(copied, at - copied);
    if (is_c1) byte = text[++at];
    copied = at + 1;
    if (const auto index = "\"\\\n\r\t"sv.find(static_cast<char>(byte));
        index != std::string_view::npos) {
      (out += '\\') += "\"\\nrt"[index];
    } else {
      out += fmt::format("\\u{:04x}", byte);
    }
  }
  out += text.substr(copied);
}

void append_json_string(std::string& out, std::string_view text) {
  append_json_escaped(out += '"', text);
  out += '"';
}

void append_printable(std::string& out, std::string_view text, std::string_view kept,
                      std::string_view escaped) {
  for (const char* at = text.begin(); at != text.end();) {
    const char* const start = at;
    if ((*at >= ' ' && *at <= '~') || kept.find(*at) != std::string_view::npos) {
      if (escaped.find(*at) != std::string_view::npos) out += '\\';
      out += *at++;
    } else if (is_ascii(*at) ||
               utf8::find_invalid(at, at + std::min<std::ptrdiff_t>(4, text.end() - at)) == at) {
      append_escape(out, *at++);
    } else if (const std::uint32_t code = utf8::unchecked::next(at); is_control(code)) {
      out += fmt::format("\\u{:04x}", code);
    } else {
      out.append(start, at);
    }
  }
}

std::string_view reason_name(std::uint32_t reason) {
  return name_of(reason, {"late", "future", "malformed", "error"});
}

std::string_view stream_kind_name(std::uint32_t kind) {
  return name_of(kind, {"table", "view", "output"});
}

std::string_view finding_name(std::uint32_t kind) {
  return name_of(kind,
                 {"result", "different", "dropped", "unmatched", "rejected", "waiting", "absent"});
}

std::string_view cut_to(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hw
