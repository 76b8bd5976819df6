#include "runtime/expr/calendar.hpp"

#include <algorithm>
#include <array>

#include "runtime/base/text.hpp"
#include "runtime/expr/interval.hpp"
#include "runtime/expr/kernel.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {
namespace {

constexpr std::array<std::string_view, 15> kFieldNames{
    "microsecond", "millisecond", "second", "minute", "hour", "day",     "week", "month",
    "quarter",     "year",        "dow",    "isodow", "doy",  "isoyear", "epoch"};

// The lengths of the fields that have a fixed one, microsecond to day.
constexpr std::array<Duration, 6> kFieldLengths{1, kMillisecond, kSecond, kMinute, kHour, kDay};

}  // namespace

std::optional<TimeField> find_time_field(std::string_view name) {
  std::string singular = ascii_lower(name);
  if (singular.ends_with('s')) singular.pop_back();
  const auto* found = std::find(kFieldNames.begin(), kFieldNames.end(), singular);
  if (found == kFieldNames.end()) return std::nullopt;
  return static_cast<TimeField>(found - kFieldNames.begin());
}

std::string_view time_field_name(TimeField field) {
  return kFieldNames[static_cast<std::size_t>(field)];
}

namespace kernel {
namespace {

Time checked(RowError& error, Time time) {
  if (time < kEarliestTime || time > kLatestTime) error = kTimeOverflow;
  return time;
}

// Like `checked`, but also clamps the time, so that arithmetic on it cannot overflow.
Time bounded(RowError& error, Time time) {
  return std::clamp(checked(error, time), kEarliestTime, kLatestTime);
}

Int days_since_monday(Time time) {
  const Int days = floor_divide(time, kDay) + 3;  // the epoch was a Thursday
  return days - floor_to(days, 7);
}

Time truncate(Int code, Time time) {
  const auto field = static_cast<TimeField>(code);
  if (field <= TimeField::day) return floor_to(time, kFieldLengths[code]);
  if (field == TimeField::week) return floor_to(time, kDay) - days_since_monday(time) * kDay;
  const cctz::civil_second civil = to_civil(time);
  const int months = field == TimeField::month ? 1 : field == TimeField::quarter ? 3 : 12;
  return from_civil(cctz::civil_second(civil.year(), (civil.month() - 1) / months * months + 1));
}

Time truncate_in_zone(Int code, Time time, const TimeZone& zone) {
  const Time local_time = zone.to_local(time);
  const Time start = truncate(code, local_time);
  return static_cast<TimeField>(code) < TimeField::day ? time - (local_time - start)
                                                       : zone.from_local(start);
}

double whole_days(Duration length) {
  const Int days = length / kDay;
  return static_cast<double>(days);
}

// What is left of `length` after `days` is hours and less, however many hours that is.
double extract_from_interval(Int code, Duration length, double days = 0) {
  const auto field = static_cast<TimeField>(code);
  if (field == TimeField::epoch) return static_cast<double>(length) / kSecond;
  if (field == TimeField::day) return days + 0.0;  // never -0
  // Wide, as days and hours of opposite signs can each be far longer than their sum.
  const __int128_t rest = length - static_cast<__int128_t>(std::clamp(days, -1e18, 1e18)) * kDay;
  if (field <= TimeField::second) {
    return static_cast<double>(rest % kMinute) / static_cast<double>(kFieldLengths[code]);
  }
  const __int128_t whole = field == TimeField::hour ? rest / kHour : rest % kHour / kMinute;
  return static_cast<double>(whole);
}

double extract(Int code, Time time) {
  const auto date = [&] { return cctz::civil_day(to_civil(time)); };
  // An ISO week belongs to the year of its Thursday.
  const auto thursday = [&] { return date() + (3 - days_since_monday(time)); };
  switch (static_cast<TimeField>(code)) {
    case TimeField::microsecond:
    case TimeField::millisecond:
    case TimeField::second:
    case TimeField::minute:
    case TimeField::hour:
      return extract_from_interval(code, time - floor_to(time, kDay));
    case TimeField::day:
      return date().day();
    case TimeField::week:
      return static_cast<double>(floor_divide(cctz::get_yearday(thursday()) + 6, 7));
    case TimeField::month:
      return date().month();
    case TimeField::quarter:
      return static_cast<double>(floor_divide(date().month() + 2, 3));
    case TimeField::year:
      return static_cast<double>(date().year());
    case TimeField::dow:
      return static_cast<double>((days_since_monday(time) + 1) % 7);
    case TimeField::isodow:
      return static_cast<double>(days_since_monday(time) + 1);
    case TimeField::doy:
      return cctz::get_yearday(date());
    case TimeField::isoyear:
      return static_cast<double>(thursday().year());
    case TimeField::epoch:
      return extract_from_interval(code, time);
  }
  __builtin_unreachable();
}

Time moved(RowError& error, Time time, Duration by) {
  Time result = 0;
  if (__builtin_add_overflow(time, by, &result)) error = kTimeOverflow;
  return checked(error, result);
}

Duration scaled(RowError& error, Duration length, double factor) {
  return to_integer(error, static_cast<double>(length) * factor);
}

void add_time_operators(FunctionRegistry& registry) {
  registry.add("+", {kTime, kInterval}, kTime,
               [](RowError& error, Time time, Duration by) { return moved(error, time, by); });
  registry.add("+", {kInterval, kTime}, kTime,
               [](RowError& error, Duration by, Time time) { return moved(error, time, by); });
  registry.add("-", {kTime, kTime}, kInterval, [](RowError& error, Time a, Time b) {
    return bounded(error, a) - bounded(error, b);
  });
  registry.add("-", {kTime, kInterval}, kTime, [](RowError& error, Time time, Duration by) {
    return moved(error, time, -std::max(by, -kEndOfTime));
  });
  registry.add("*", {kInterval, kReal}, kInterval, [](RowError& error, Duration length, double by) {
    return scaled(error, length, by);
  });
  registry.add("*", {kReal, kInterval}, kInterval, [](RowError& error, double by, Duration length) {
    return scaled(error, length, by);
  });
  registry.add("/", {kInterval, kReal}, kInterval, [](RowError& error, Duration length, double by) {
    if (by != 0) return to_integer(error, static_cast<double>(length) / by);
    error = kDivisionByZero;
    return length;
  });
}

}  // namespace

// The binder has already checked each field and time zone.
void add_time_functions(FunctionRegistry& registry) {
  add_time_operators(registry);
  registry.add("extract", {kInt, kTime}, kReal, [](RowError& error, Int field, Time t) {
    return extract(field, bounded(error, t));
  });
  registry.add("extract", {kInt, kInterval}, kReal, [](Int field, Duration length) {
    return extract_from_interval(field, length, whole_days(length));
  });
  registry.add("extract", {kInt, kInterval, kReal}, kReal, [](Int field, Duration of, double days) {
    return extract_from_interval(field, of, days);
  });
  registry.add(kIntervalDays, {kInterval}, kReal, [](Duration of) { return whole_days(of); });
  registry.add(kIntervalDays, {kText}, kReal,
               [](Text text) { return static_cast<double>(days_written(text)); });
  registry.add("date_trunc", {kInt, kTime}, kTime, [](RowError& error, Int field, Time t) {
    return truncate(field, bounded(error, t));
  });
  registry.add(
      "date_trunc", {kInt, kTime, kText}, kTime, [](RowError& f, Int field, Time t, Text zone) {
        return checked(f, truncate_in_zone(field, bounded(f, t), TimeZone::find(zone).value()));
      });
  registry.add("timezone", {kText, kTime}, kTime, [](RowError& error, Text zone, Time time) {
    return checked(error, TimeZone::find(zone).value().to_local(bounded(error, time)));
  });
  registry.add("date_bin", {kInterval, kTime, kTime}, kTime,
               [](RowError& error, Duration step, Time time, Time origin) {
                 if (step <= 0 || step > kLongestDuration) {
                   error = "date_bin needs a step above zero, of up to 100 years";
                   return time;
                 }
                 origin = bounded(error, origin);
                 return checked(error, origin + floor_to(bounded(error, time) - origin, step));
               });
  registry.add("to_timestamp", {kInt}, kTime, [](RowError& error, Int seconds) {
    Time time = 0;
    if (__builtin_mul_overflow(seconds, kSecond, &time)) error = kTimeOverflow;
    return checked(error, time);
  });
  registry.add("to_timestamp", {kReal}, kTime, [](RowError& error, double seconds) {
    const Time time = to_integer(error, seconds * kSecond);
    return checked(error, error == nullptr ? time : kNoTime);
  });
}

}  // namespace kernel

std::int64_t time_field(TimeField field, Time time) {
  return static_cast<std::int64_t>(kernel::extract(static_cast<std::int64_t>(field), time));
}

}  // namespace hw
