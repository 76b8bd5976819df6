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

// cctz caches the outcome of loading each name for ever. After running out of memory or
// descriptors, it would keep calling that zone unknown, or take it for UTC. So each such failure
// changes how paths are spelt (./name, .//name, ...), which bypasses the cache.
bool load_zone(std::string_view name, cctz::time_zone& zone) {
  static std::mutex mutex;
  static std::size_t failed_loads = 0;
  const std::lock_guard lock(mutex);
  std::string path(name);
  if (failed_loads > 0 && name != "UTC") path.insert(0, failed_loads, '/').insert(0, 1, '.');
  try {
    errno = 0;
    if (cctz::load_time_zone(path, &zone)) return true;
    const int problem = errno;
    if (problem == ENOMEM) throw std::bad_alloc();
    if (problem != EMFILE && problem != ENFILE) return false;
    fail(Code::io, "cannot read the time zone {}: {}", name,
         std::generic_category().message(problem));
  } catch (...) {
    ++failed_loads;
    throw;
  }
}

}  // namespace

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  // cctz would also take a path, or "localtime". IANA's names all start with a capital.
  if (name.empty() || name.front() < 'A' || name.front() > 'Z' ||
      name.find_first_of(std::string_view(".:\0", 3)) != std::string_view::npos) {
    return std::nullopt;
  }
  TimeZone zone;
  if (!load_zone(name, zone.zone_)) return std::nullopt;
  return zone;
}

Time TimeZone::to_local(Time time) const {
  return time + zone_.lookup(instant_of(time)).offset * kSecond;
}

Time TimeZone::from_local(Time local_time) const {
  const cctz::time_zone::civil_lookup found = zone_.lookup(to_civil(local_time));
  if (found.kind == cctz::time_zone::civil_lookup::SKIPPED) return time_of_instant(found.trans);
  return time_of_instant(found.pre) + (local_time - floor_to(local_time, kSecond));
}

bool TimeZone::occurs_once(Time local_time) const {
  return zone_.lookup(to_civil(local_time)).kind == cctz::time_zone::civil_lookup::UNIQUE;
}

std::int64_t TimeZone::day_at(Time time) const {
  // If clocks go back across midnight, the repeated time counts towards the new day.
  const std::int64_t day = floor_divide(to_local(time), kDay);
  return midnight(day + 1) <= time ? day + 1 : day;
}

std::vector<Time> TimeZone::transitions() const {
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
