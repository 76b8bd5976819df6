#include "bindings/cli/print/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <headwater/base.hpp>

namespace hw::cli {
namespace {

// The shortest digits that read back as the same double, never looking like an integer.
void append_real(Writer& out, double value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    return;
  }
  if (out.add_number(value).find_first_of(".e") == std::string_view::npos) out += ".0";
}

template <int Width>
void put_digits(char* at, std::uint32_t value) {
  for (int place = Width - 1; place >= 0; --place, value /= 10) {
    at[place] = static_cast<char>('0' + value % 10);
  }
}

template <std::size_t Size>
std::string_view name_of(std::uint32_t constant, const std::array<std::string_view, Size>& names) {
  return constant >= 1 && constant <= Size ? names[constant - 1] : "unknown";
}

}  // namespace

void append_time(Writer& out, std::int64_t time) {
  constexpr std::int64_t kDay = 86'400'000'000;
  constexpr std::int64_t kCycle =
      146'097;  // the days in 400 years, after which the calendar repeats
  const std::int64_t days = time / kDay - (time % kDay < 0 ? 1 : 0);
  const std::int64_t clock = (time % kDay + kDay) % kDay;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kCycle))};
  const std::int64_t year = static_cast<int>(date.year()) + days / kCycle * 400;
  const auto seconds = static_cast<std::uint32_t>(clock / 1'000'000);

  char text[] = "0000-00-00T00:00:00.000000Z";
  put_digits<4>(text, static_cast<std::uint32_t>(std::abs(year)));
  put_digits<2>(text + 5, static_cast<unsigned>(date.month()));
  put_digits<2>(text + 8, static_cast<unsigned>(date.day()));
  put_digits<2>(text + 11, seconds / 3600);
  put_digits<2>(text + 14, seconds / 60 % 60);
  put_digits<2>(text + 17, seconds % 60);
  std::size_t size = sizeof text - 1;
  if (clock % 1'000'000 == 0) {
    text[19] = 'Z';
    size = 20;
  } else {
    put_digits<6>(text + 20, static_cast<std::uint32_t>(clock % 1'000'000));
  }
  if (year < 0) out += '-';
  if (std::abs(year) > 9999) out.add_number(std::abs(year) / 10'000);
  out += std::string_view(text, size);
}

std::string format_time(std::int64_t time) {
  std::string out;
  append_time(out, time);
  return out;
}

void append_hex(Writer& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += "\\x";
  for (const char byte : bytes) {
    out += kDigits[byte >> 4 & 0xF];
    out += kDigits[byte & 0xF];
  }
}

void append_plain(Writer& out, const headwater_value& value) {
  switch (value.type) {
    case HEADWATER_BOOLEAN:
      out += value.integer != 0 ? "true" : "false";
      break;
    case HEADWATER_BIGINT:
      out.add_number(value.integer);
      break;
    case HEADWATER_DOUBLE:
      return append_real(out, value.real);
    case HEADWATER_TEXT:
      out += headwater::view(value.text);
      break;
    case HEADWATER_BYTEA:
      return append_hex(out, headwater::view(value.text));
    case HEADWATER_TIMESTAMP:
      return append_time(out, value.integer);
    default:
      break;
  }
}

void append_id_suffix(Writer& out, const headwater_id& id, bool is_step) {
  if (id.partition != 0) (out += '.').add_number(id.partition);
  (out += is_step ? '#' : ':').add_number(id.number);
}

bool is_step(const headwater_row& row, const headwater_explanation& explanation) {
  const std::less<> before;
  return !before(&row, explanation.steps) &&
         before(&row, explanation.steps + explanation.step_count);
}

std::string_view type_name(headwater_type type) {
  return name_of<6>(type, {"BOOLEAN", "BIGINT", "DOUBLE PRECISION", "TEXT", "BYTEA", "TIMESTAMP"});
}

std::string_view reason_name(headwater_reason reason) {
  return name_of<4>(reason, {"late", "future", "malformed", "error"});
}

std::string_view kind_name(headwater_stream_kind kind) {
  return name_of<3>(kind, {"table", "view", "output"});
}

}  // namespace hw::cli
