#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/time.hpp"

namespace hw {

// What a text says about a time, before any calendar or time zone is consulted.
struct TimeFields {
  static constexpr int kAbsent = -1;

  // The time at which a clock in UTC would show this. Nothing if there is no year or no such day,
  // or if two fields disagree, as a weekday and a date can.
  std::optional<Time> local_time() const;
  // Nothing if it takes a time zone to tell, or if the time is not in the years 1 to 9999.
  std::optional<Time> instant() const;
  bool has_year() const { return year != kAbsent || iso_year != kAbsent || since_epoch; }

  int year = kAbsent;
  int month = kAbsent;
  int day = kAbsent;
  int day_of_year = kAbsent;
  int weekday = kAbsent;  // Sunday is 0 or 7
  int iso_year = kAbsent;
  int iso_week = kAbsent;
  int sunday_week = kAbsent;  // week 1 starts on the year's first Sunday
  int monday_week = kAbsent;

  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
  int half_day = kAbsent;  // 0 for AM, 1 for PM

  std::optional<Time> since_epoch;  // in place of all the above
  std::optional<Duration> offset;   // east of UTC
  std::string_view zone;            // as "CET" or "Europe/Berlin"; an offset overrides it
};

}  // namespace hw
