#include "runtime/base/time_fields.hpp"

#include <algorithm>
#include <chrono>

namespace hw {
namespace {

namespace calendar = std::chrono;
using calendar::days;
using calendar::sys_days;

constexpr int kAbsent = TimeFields::kAbsent;

sys_days new_year(int year) { return calendar::year(year) / 1 / 1; }

// The day that is `weekday` in a week, where week 1 starts on the first `start` from `from` on.
sys_days day_in_week(sys_days from, calendar::weekday start, int week, int weekday) {
  return from + (start - calendar::weekday(from)) + days(7 * (week - 1)) +
         (calendar::weekday(weekday) - start);
}

// Works the date out in every way that the fields allow. They must all agree.
std::optional<sys_days> date_of(const TimeFields& fields) {
  std::optional<sys_days> date;
  bool agree = true;
  const auto offer = [&](sys_days day) {
    agree = agree && date.value_or(day) == day;
    date = day;
  };
  if (fields.iso_week != kAbsent && fields.iso_year != kAbsent) {
    // An ISO week belongs to the year of its Thursday.
    const sys_days from = new_year(fields.iso_year) - days(3);
    offer(day_in_week(from, calendar::Monday, fields.iso_week, fields.weekday));
    agree = day_in_week(from, calendar::Monday, fields.iso_week, 4) < new_year(fields.iso_year + 1);
  }
  if (fields.year != kAbsent) {
    const sys_days from = new_year(fields.year);
    if (fields.day_of_year != kAbsent) offer(from + days(fields.day_of_year - 1));
    if (fields.sunday_week != kAbsent) {
      offer(day_in_week(from, calendar::Sunday, fields.sunday_week, fields.weekday));
    }
    if (fields.monday_week != kAbsent) {
      offer(day_in_week(from, calendar::Monday, fields.monday_week, fields.weekday));
    }
    if (!date) {
      offer(calendar::year(fields.year) / std::max(fields.month, 1) / std::max(fields.day, 1));
    }
  }
  if (!date || !agree) return std::nullopt;

  // A day past the end of its month or year has rolled over, and so fails here too.
  const calendar::year_month_day civil(*date);
  const auto is = [](int field, unsigned value) {
    return field == kAbsent || static_cast<unsigned>(field) == value;
  };
  agree = is(fields.year, static_cast<int>(civil.year())) &&
          is(fields.month, static_cast<unsigned>(civil.month())) &&
          is(fields.day, static_cast<unsigned>(civil.day())) &&
          is(fields.weekday % 7, calendar::weekday(*date).c_encoding());
  return agree ? date : std::nullopt;
}

}  // namespace

std::optional<Time> TimeFields::local_time() const {
  if (since_epoch) return *since_epoch + offset.value_or(0);
  const std::optional<sys_days> date = date_of(*this);
  if (!date) return std::nullopt;
  int hours = hour;
  if (half_day != kAbsent) {
    if (hour > 12 ? half_day == 0 : hour == 0 && half_day == 1) return std::nullopt;
    hours = hour % 12 + 12 * half_day;
  }
  // A leap second is the start of the next minute.
  return date->time_since_epoch().count() * kDay + hours * kHour + minute * kMinute +
         second * kSecond + (second == 60 ? 0 : microsecond);
}

std::optional<Time> TimeFields::instant() const {
  const std::optional<Time> local = offset || zone.empty() ? local_time() : std::nullopt;
  return local ? in_range(*local - offset.value_or(0)) : std::nullopt;
}

}  // namespace hw
