#include "runtime/expr/zone.hpp"

#include <cerrno>
#include <mutex>
#include <string>
#include <system_error>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

Instant instant_of(Time time) { return Instant(cctz::seconds(floor_divide(time, kSecond))); }
Time time_of_instant(Instant instant) { return instant.time_since_epoch().count() * kSecond; }

// cctz remembers for good how loading a name went. Had it run out of memory or descriptors, it
// would from then on call that zone unknown, or take it for UTC. So after each such mishap, paths
// are spelt in a way that it has not seen.
bool load_zone(std::string_view name, cctz::time_zone& zone) {
  static std::mutex mutex;
  static std::size_t mishaps = 0;
  const std::lock_guard lock(mutex);
  std::string path(name);
  if (mishaps > 0 && name != "UTC") path.insert(0, mishaps, '/').insert(0, 1, '.');
  try {
    errno = 0;
    if (cctz::load_time_zone(path, &zone)) return true;
    const int problem = errno;
    if (problem == ENOMEM) throw std::bad_alloc();
    if (problem != EMFILE && problem != ENFILE) return false;
    fail(Code::io, "cannot read the time zone {}: {}", name,
         std::generic_category().message(problem));
  } catch (...) {
    ++mishaps;
    throw;
  }
}

}  // namespace

std::optional<LocalClock> LocalClock::find(std::string_view name) {
  // cctz would also take a path, or "localtime". IANA's names all start with a capital.
  if (name.empty() || name.front() < 'A' || name.front() > 'Z' ||
      name.find_first_of(std::string_view(".:\0", 3)) != std::string_view::npos) {
    return std::nullopt;
  }
  LocalClock clock;
  if (!load_zone(name, clock.zone_)) return std::nullopt;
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
