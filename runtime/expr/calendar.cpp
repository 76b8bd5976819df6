#include "runtime/expr/calendar.hpp"

#include <algorithm>
#include <array>

#include "runtime/base/text.hpp"
#include "runtime/expr/kernel.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {
namespace {

constexpr std::array<std::string_view, 15> kFieldNames{
    "microsecond", "millisecond", "second", "minute", "hour", "day",     "week", "month",
    "quarter",     "year",        "dow",    "isodow", "doy",  "isoyear", "epoch"};

// Of the first fields, which have one.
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

constexpr Fault kTimeOverflow = "the result is outside the years 1 to 9999";

Time checked(Fault& fault, Time time) {
  if (time < kEarliestTime || time > kLatestTime) fault = kTimeOverflow;
  return time;
}

// For a cell that a program pushed, which may be any number.
Time bounded(Fault& fault, Time time) {
  return std::clamp(checked(fault, time), kEarliestTime, kLatestTime);
}

Int days_since_monday(Time time) {
  const Int days = floor_divide(time, kDay) + 3;  // the epoch was a Thursday
  return days - floor_to(days, 7);
}

Time truncate(Int code, Time time) {
  const auto field = static_cast<TimeField>(code);
  if (field <= TimeField::day) return floor_to(time, kFieldLengths[code]);
  if (field == TimeField::week) return floor_to(time, kDay) - days_since_monday(time) * kDay;
  const cctz::civil_second civil = civil_of(time);
  const int months = field == TimeField::month ? 1 : field == TimeField::quarter ? 3 : 12;
  return reading_of(cctz::civil_second(civil.year(), (civil.month() - 1) / months * months + 1));
}

Time truncate_in_zone(Int code, Time time, const LocalClock& clock) {
  const Time reading = clock.reading_at(time);
  const Time start = truncate(code, reading);
  return static_cast<TimeField>(code) < TimeField::day ? time - (reading - start)
                                                       : clock.time_of(start);
}

double extract_from_interval(Int code, Duration length) {
  const auto field = static_cast<TimeField>(code);
  if (field == TimeField::epoch) return static_cast<double>(length) / kSecond;
  if (field <= TimeField::second) {
    return static_cast<double>(length % kMinute) / static_cast<double>(kFieldLengths[code]);
  }
  const Duration rest = field == TimeField::day ? length : length % kFieldLengths[code + 1];
  const Int whole = rest / kFieldLengths[code];
  return static_cast<double>(whole);
}

Int extract_from_date(TimeField field, Time time) {
  const cctz::civil_day day(civil_of(time));
  const cctz::civil_day thursday = day + (3 - days_since_monday(time));
  switch (field) {
    case TimeField::day:
      return day.day();
    case TimeField::week:
      return (cctz::get_yearday(thursday) + 6) / 7;
    case TimeField::month:
      return day.month();
    case TimeField::quarter:
      return (day.month() + 2) / 3;
    case TimeField::dow:
      return (days_since_monday(time) + 1) % 7;
    case TimeField::isodow:
      return days_since_monday(time) + 1;
    case TimeField::doy:
      return cctz::get_yearday(day);
    case TimeField::isoyear:
      return thursday.year();
    default:
      return day.year();
  }
}

double extract(Int code, Time time) {
  const auto field = static_cast<TimeField>(code);
  if (field == TimeField::epoch) return extract_from_interval(code, time);
  if (field < TimeField::day) return extract_from_interval(code, time - floor_to(time, kDay));
  return static_cast<double>(extract_from_date(field, time));
}

Time moved(Fault& fault, Time time, Duration by) {
  Time result = 0;
  if (__builtin_add_overflow(time, by, &result)) fault = kTimeOverflow;
  return checked(fault, result);
}

Duration scaled(Fault& fault, Duration length, double factor) {
  return to_integer(fault, static_cast<double>(length) * factor);
}

void add_time_operators(Library& library) {
  library.add("+", {kTime, kInterval}, kTime,
              [](Fault& fault, Time time, Duration by) { return moved(fault, time, by); });
  library.add("+", {kInterval, kTime}, kTime,
              [](Fault& fault, Duration by, Time time) { return moved(fault, time, by); });
  library.add("-", {kTime, kTime}, kInterval,
              [](Fault& fault, Time a, Time b) { return bounded(fault, a) - bounded(fault, b); });
  library.add("-", {kTime, kInterval}, kTime, [](Fault& fault, Time time, Duration by) {
    return moved(fault, time, -std::max(by, -kEndOfTime));
  });
  library.add("*", {kInterval, kReal}, kInterval,
              [](Fault& fault, Duration length, double by) { return scaled(fault, length, by); });
  library.add("*", {kReal, kInterval}, kInterval,
              [](Fault& fault, double by, Duration length) { return scaled(fault, length, by); });
  library.add("/", {kInterval, kReal}, kInterval, [](Fault& fault, Duration length, double by) {
    if (by != 0) return to_integer(fault, static_cast<double>(length) / by);
    fault = kDivisionByZero;
    return length;
  });
}

}  // namespace

// The planner has checked each field and zone.
void add_time_functions(Library& library) {
  add_time_operators(library);
  library.add("extract", {kInt, kTime}, kReal,
              [](Fault& fault, Int field, Time t) { return extract(field, bounded(fault, t)); });
  library.add("extract", {kInt, kInterval}, kReal,
              [](Int field, Duration length) { return extract_from_interval(field, length); });
  library.add("date_trunc", {kInt, kTime}, kTime,
              [](Fault& fault, Int field, Time t) { return truncate(field, bounded(fault, t)); });
  library.add(
      "date_trunc", {kInt, kTime, kText}, kTime, [](Fault& f, Int field, Time t, Text zone) {
        return checked(f, truncate_in_zone(field, bounded(f, t), LocalClock::find(zone).value()));
      });
  library.add("timezone", {kText, kTime}, kTime, [](Fault& fault, Text zone, Time time) {
    return checked(fault, LocalClock::find(zone).value().reading_at(bounded(fault, time)));
  });
  library.add("date_bin", {kInterval, kTime, kTime}, kTime,
              [](Fault& fault, Duration step, Time time, Time origin) {
                if (step <= 0 || step > kLongestDuration) {
                  fault = "date_bin needs a step above zero, of up to 100 years";
                  return time;
                }
                origin = bounded(fault, origin);
                return checked(fault, origin + floor_to(bounded(fault, time) - origin, step));
              });
  library.add("to_timestamp", {kInt}, kTime, [](Fault& fault, Int seconds) {
    Time time = 0;
    if (__builtin_mul_overflow(seconds, kSecond, &time)) fault = kTimeOverflow;
    return checked(fault, time);
  });
  library.add("to_timestamp", {kReal}, kTime, [](Fault& fault, double seconds) {
    const Time time = to_integer(fault, seconds * kSecond);
    return checked(fault, fault == nullptr ? time : kNoTime);
  });
}

}  // namespace kernel
}  // namespace hw
