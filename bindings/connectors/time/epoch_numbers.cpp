#include "bindings/connectors/time/epoch_numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "runtime/base/time_spellings.hpp"

namespace hw::connectors {
namespace {

constexpr std::array<std::string_view, 4> kUnitNames{"ns", "us", "ms", "s"};
constexpr std::array<std::int64_t, 4> kUnitScales{0, 1, kMillisecond, kSecond};

// In integers throughout: a double cannot hold every microsecond.
std::optional<Time> parse_in_unit(std::string_view text, int unit) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || whole.size() > 24 || !std::all_of(whole.begin(), whole.end(), is_digit) ||
      !std::all_of(fraction.begin(), fraction.end(), is_digit)) {
    return std::nullopt;
  }
  __int128 nanoseconds = 0;
  for (const char digit : whole) nanoseconds = nanoseconds * 10 + (digit - '0');
  for (int place = 0; place < unit; ++place) {
    nanoseconds = nanoseconds * 10 + (place < std::ssize(fraction) ? fraction[place] - '0' : 0);
  }
  if (nanoseconds > __int128{kLatestTime} * 1000 + 999) return std::nullopt;
  return in_range(static_cast<Time>(negative ? -((nanoseconds + 999) / 1000) : nanoseconds / 1000));
}

bool is_compact_date(std::string_view text) {
  const auto fields = scan_time(std::string(text) + "T0000", TimeDigits::padded);
  return text.size() == 8 && text.starts_with("20") && fields && fields->local_time();
}

}  // namespace

EpochNumbers::EpochNumbers(std::string_view unit) {
  const auto index = std::find(kUnitNames.begin(), kUnitNames.end(), unit) - kUnitNames.begin();
  if (index == std::ssize(kUnitNames)) refuse("time_unit must be s, ms, us or ns");
  unit_ = 3 * static_cast<int>(index);
  scale_ = kUnitScales[index];
}

bool EpochNumbers::is_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const auto digits = std::count_if(text.begin(), text.end(), is_digit);
  const auto points = std::count(text.begin(), text.end(), '.');
  return digits > 0 && points <= 1 && digits + points == std::ssize(text);
}

std::optional<Time> EpochNumbers::parse(std::string_view text) const {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  if (error == std::errc() && end == text.end() && scale_ != 0) {
    return __builtin_mul_overflow(whole, scale_, &whole) ? std::nullopt : in_range(whole);
  }
  if (error == std::errc() && end != text.end() && *end != '.') return std::nullopt;
  return parse_in_unit(text, unit_);
}

// Advice, if another unit puts the number between 2001 and 2096.
std::string EpochNumbers::better_unit(std::string_view text) const {
  for (int unit = 0; unit <= 9; unit += 3) {
    const std::optional<Time> time = parse_in_unit(text, unit);
    if (time && unit != unit_ && *time >= 1'000'000'000 * kSecond &&
        *time < 4'000'000'000 * kSecond) {
      return fmt::format("; it would fit the table option time_unit = '{}'", kUnitNames[unit / 3]);
    }
  }
  return {};
}

std::string EpochNumbers::why_not(std::string_view text) const {
  return fmt::format("{} is outside the years 1 to 9999 with time_unit = '{}'{}", excerpt(text),
                     kUnitNames[unit_ / 3], better_unit(text));
}

std::string EpochNumbers::doubt(std::string_view text) const {
  std::string advice = better_unit(text);
  const std::size_t digits = std::min(text.find('.'), text.size());
  if (digits == 5 && text[0] == '4' && unit_ == 9) {
    advice = "; if it counts days, as a spreadsheet does, save the column as dates";
  } else if (is_compact_date(text)) {
    advice = "; if it is a date, set the table option time_format = '%Y%m%d'";
  }
  if (advice.empty()) return {};
  return fmt::format("{} is a time in 1970 with time_unit = '{}'{}", excerpt(text),
                     kUnitNames[unit_ / 3], advice);
}

}  // namespace hw::connectors
