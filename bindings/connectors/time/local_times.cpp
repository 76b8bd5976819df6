#include "bindings/connectors/time/local_times.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

cctz::civil_second civil(Time local) {
  return cctz::civil_second() + floor_to(local, kSecond) / kSecond;
}

Time host_clock() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace

LocalTimes::LocalTimes(const TimeOptions& options)
    : lateness_(options.lateness), supplies_year_(!options.time_year.empty()) {
  if (!cctz::load_time_zone(options.time_zone, &zone_)) {
    refuse("unknown time_zone {}", excerpt(options.time_zone));
  }
  is_utc_ = zone_ == cctz::utc_time_zone();
  if (options.repeated_hour == "earlier") choice_ = Choice::earlier;
  if (options.repeated_hour == "later") choice_ = Choice::later;
  if (options.repeated_hour == "by order") choice_ = Choice::by_order;
  if (supplies_year_ && options.time_year != "current") first_year_ = std::stoi(options.time_year);
}

LocalTimes::Resolved LocalTimes::resolve(const TimeFields& fields) const {
  const std::optional<Time> local = fields.has_year() ? fields.local_time() : with_year(fields);
  if (!local) return {};
  if (fields.offset || (is_utc_ && fields.zone.empty())) {
    return {in_range(*local - fields.offset.value_or(0))};
  }
  return in_zone(*local, fields.zone);
}

void LocalTimes::remember(Time time) {
  if (time != history_.last) {
    history_ = {time, history_.last, 0, std::max<std::uint64_t>(history_.last_count, 1)};
  }
  ++history_.last_count;
}

// The first time has the stated year, or else lies in the last twelve months. Each later one has
// the year that brings it closest to the one before.
std::optional<Time> LocalTimes::with_year(TimeFields fields) const {
  constexpr Duration kHalfYear = 183 * kDay;
  if (!supplies_year_) return std::nullopt;
  if (history_.last == kNoTime && first_year_) {
    fields.year = *first_year_;
    return fields.local_time();
  }
  const Time near = history_.last != kNoTime ? history_.last : host_clock() + kDay - kHalfYear;
  for (const int step : {1, 0, -1}) {
    fields.year = static_cast<int>(civil(near).year()) + step;
    const std::optional<Time> local = fields.local_time();
    if (local && std::abs(*local - near) <= kHalfYear) return local;
  }
  return std::nullopt;
}

LocalTimes::Resolved LocalTimes::in_zone(Time local, std::string_view name) const {
  cctz::time_zone zone = zone_;
  const bool is_place = name.find('/') != std::string_view::npos;
  if (is_place && !cctz::load_time_zone(std::string(name), &zone)) return {};
  const cctz::time_zone::civil_lookup found = zone.lookup(civil(local));
  const auto time_at = [&](Instant instant) {
    return instant.time_since_epoch().count() * kSecond + local - floor_to(local, kSecond);
  };
  const Time earlier = time_at(found.pre), later = time_at(found.post);

  // Abbreviations are not unique, so only those of the table's own zone are understood.
  if (!name.empty() && !is_place) {
    const bool fits_earlier = name == zone.lookup(found.pre).abbr;
    const bool fits_later = name == zone.lookup(found.post).abbr;
    if (!fits_earlier && !fits_later) return {};
    if (found.kind == cctz::time_zone::civil_lookup::REPEATED && fits_earlier != fits_later) {
      return {in_range(fits_earlier ? earlier : later)};
    }
  }
  if (found.kind != cctz::time_zone::civil_lookup::REPEATED) return {in_range(earlier)};
  const bool is_later = choice_ == Choice::later ||
                        (choice_ == Choice::by_order && has_clock_gone_back(earlier, later));
  return {in_range(is_later ? later : earlier), choice_ == Choice::unstated};
}

bool LocalTimes::has_clock_gone_back(Time earlier, Time later) const {
  const Duration change = later - earlier;
  if (history_.last == kNoTime) return false;
  // Hourly rows never step back. They show one time for twice as many rows as usual.
  if (history_.last == earlier) {
    const bool is_hourly = history_.before_last == kNoTime
                               ? earlier % change == 0
                               : history_.before_last == earlier - change;
    return is_hourly && history_.last_count >= history_.before_last_count;
  }
  // A small step back is only disorder.
  return history_.last - earlier > std::min(std::max(lateness_, kMinute), change / 2 - 1);
}

}  // namespace hw::connectors
