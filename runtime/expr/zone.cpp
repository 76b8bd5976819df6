#include "runtime/expr/zone.hpp"

#include <string>

namespace hw {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

Instant instant_of(Time time) { return Instant(cctz::seconds(floor_divide(time, kSecond))); }
Time time_of_instant(Instant instant) { return instant.time_since_epoch().count() * kSecond; }

}  // namespace

std::optional<LocalClock> LocalClock::find(std::string_view name) {
  // cctz would also take a path, or "localtime". IANA's names all start with a capital.
  if (name.empty() || name.front() < 'A' || name.front() > 'Z' ||
      name.find_first_of(std::string_view(".:\0", 3)) != std::string_view::npos) {
    return std::nullopt;
  }
  LocalClock clock;
  if (!cctz::load_time_zone(std::string(name), &clock.zone_)) return std::nullopt;
  return clock;
}

Time LocalClock::reading_at(Time time) const {
  return time + zone_.lookup(instant_of(time)).offset * kSecond;
}

Time LocalClock::time_of(Time reading) const {
  const cctz::time_zone::civil_lookup found = zone_.lookup(civil_of(reading));
  if (found.kind == cctz::time_zone::civil_lookup::SKIPPED) return time_of_instant(found.trans);
  return time_of_instant(found.pre) + (reading - floor_to(reading, kSecond));
}

std::int64_t LocalClock::day_at(Time time) const {
  // A clock that is put back across midnight does not reopen the day before.
  const std::int64_t day = floor_divide(reading_at(time), kDay);
  return midnight(day + 1) <= time ? day + 1 : day;
}

std::vector<Time> LocalClock::changes() const {
  std::vector<Time> times;
  cctz::time_zone::civil_transition change;
  for (Instant at = instant_of(kEarliestTime); zone_.next_transition(at, &change);) {
    const Instant next = zone_.lookup(change.to).trans;
    if (next <= at) break;
    at = next;
    times.push_back(time_of_instant(at));
  }
  return times;
}

}  // namespace hw
