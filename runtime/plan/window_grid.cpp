#include "runtime/plan/window_grid.hpp"

#include <algorithm>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/expr/months.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {

// What a grid precomputes about its time zone's clock changes.
struct WindowGrid::ZonedLayout {
  // A run of windows that start exactly one slide apart. It begins at a local midnight, with the
  // window numbered `window`, and lasts until the next run.
  struct Run {
    Time start;
    std::int64_t window;
  };

  TimeZone zone;
  std::vector<Run> runs;           // for a slide of less than a day
  std::vector<Time> skipped_days;  // for a slide of one day: midnights of days that never began
  Duration shortest;
  Duration longest;

  // A new run begins after each day whose length is not a whole number of slides.
  void lay_out_runs(Duration slide, bool tumbles) {
    runs.push_back({zone.midnight(floor_divide(kEarliestTime, kDay)), 0});
    for (const Time change : zone.transitions()) {
      for (const std::int64_t day : {zone.day_at(change), zone.day_at(change) + 1}) {
        const Duration length = zone.midnight(day) - runs.back().start;
        if (length <= 0 || length % slide == 0) continue;
        runs.push_back({zone.midnight(day), runs.back().window + length / slide + 1});
        if (tumbles) shortest = std::min(shortest, length % slide);
      }
    }
  }

  bool skips_a_day(Time change) const { return zone.midnight(zone.day_at(change) - 1) == change; }

  // Without this, two windows would start at the instant of the skip, and two would end there.
  void find_skipped_days() {
    for (const Time change : zone.transitions()) {
      if (skips_a_day(change)) skipped_days.push_back((zone.day_at(change) - 1) * kDay);
    }
  }

  // Finds the shortest and longest window of whole days, from the clock changes that one can span.
  void measure_days(Duration size) {
    const std::vector<Time> changes = zone.transitions();
    std::vector<Duration> jumps;
    jumps.reserve(changes.size());
    for (const Time at : changes) {
      const Duration uncounted = !skipped_days.empty() && skips_a_day(at) ? kDay : 0;
      jumps.push_back(zone.to_local(at) - zone.to_local(at - 1) - 1 - uncounted);
    }
    for (std::size_t first = 0; first < changes.size(); ++first) {
      Duration length = size;
      for (std::size_t i = first; i < changes.size() && changes[i] - changes[first] <= size + kDay;
           ++i) {
        length -= jumps[i];
        shortest = std::clamp<Duration>(length, 1, shortest);
        longest = std::max(longest, length);
      }
    }
  }

  const Run& run_at(std::int64_t Run::*member, std::int64_t value) const {
    return *std::prev(std::partition_point(runs.begin() + 1, runs.end(),
                                           [&](const Run& run) { return run.*member <= value; }));
  }
};

WindowGrid::WindowGrid(WindowLength slide, WindowLength size, const std::string& zone,
                       Duration offset)
    : slide_(slide.at_most()),
      size_(size.at_most()),
      slide_months_(slide.months),
      size_months_(size.months),
      offset_(offset) {
  if ((slide.months == 0) != (size.months == 0)) {
    fail(Code::invalid_argument, "a HOP's slide and size must both be months, or neither");
  }
  if (std::min(slide_, size_) <= 0 || std::max(slide.fixed, size.fixed) > kLongestDuration) {
    fail(Code::invalid_argument, "a window's size and slide must be above zero, up to 100 years");
  }
  if (zone.empty() || zone == "UTC") return;
  const std::optional<TimeZone> found = TimeZone::find(zone);
  if (!found) {
    fail(Code::invalid_argument, "unknown time zone '{}'; write a name such as 'Europe/Berlin'",
         excerpt(zone));
  }
  lay_out_zone(*found);
}

void WindowGrid::lay_out_zone(const TimeZone& zone) {
  if (slide_ % kDay != 0 && kDay % slide_ != 0) {
    fail(Code::invalid_argument,
         "windows {} apart cannot be aligned to midnight; use whole days, or a length that "
         "divides a day",
         format_duration(slide_));
  }
  ZonedLayout layout{zone, {}, {}, size_, size_};
  if (slide_ == kDay) layout.find_skipped_days();
  if (slide_ < kDay) {
    layout.lay_out_runs(slide_, size_ == slide_);
  } else if (size_ % kDay == 0) {
    layout.measure_days(size_);
  }
  zoned_ = std::make_shared<const ZonedLayout>(std::move(layout));
}

WindowGrid WindowGrid::cumulating(WindowLength step, WindowLength size, const std::string& zone,
                                  Duration offset) {
  WindowGrid steps(step, step, zone, offset);
  const bool divides = step.months != 0 ? size.months != 0 && size.months % step.months == 0
                                        : (size.months != 0 ? kDay : size.fixed) % step.fixed == 0;
  if (!divides) {
    fail(Code::invalid_argument,
         "a CUMULATE's step must divide its size, or a day if the size is in months");
  }
  // Short steps are moved in elapsed time, and whole days in local time.
  if (steps.zoned_ && offset != 0 && steps.slide_ < kDay && size.at_most() >= kDay &&
      30 * kMinute % step.fixed != 0) {
    fail(Code::invalid_argument,
         "with an offset and a time zone, a CUMULATE's step must be whole days or divide 30 "
         "minutes");
  }
  steps.cycles_ = std::make_shared<const WindowGrid>(size, size, zone, offset);
  return steps;
}

Time WindowGrid::instant_of(Time midnight) const {
  for (const Time missing : zoned_->skipped_days) midnight += missing <= midnight ? kDay : 0;
  return zoned_->zone.from_local(midnight);
}

Time WindowGrid::midnight_before(Time time) const {
  const Time local_time = zoned_->zone.day_at(time) * kDay;
  return local_time - (std::ranges::lower_bound(zoned_->skipped_days, local_time) -
                       zoned_->skipped_days.begin()) *
                          kDay;
}

Time WindowGrid::month_start(std::int64_t month) const {
  const Time local_time = start_of_month(month) + offset_;
  return zoned_ ? zoned_->zone.from_local(local_time) : local_time;
}

Time WindowGrid::start(std::int64_t window) const {
  return cycles_ ? cycles_->start(cycles_->last_at(own_start(window))) : own_start(window);
}

Time WindowGrid::own_start(std::int64_t window) const {
  if (slide_months_ != 0) return month_start(window * slide_months_);
  if (zoned_ && slide_ >= kDay) return instant_of(window * slide_ + offset_);
  return plain_start(window) + offset_;
}

Time WindowGrid::plain_start(std::int64_t window) const {
  if (!zoned_) return window * slide_;
  const ZonedLayout::Run& run = zoned_->run_at(&ZonedLayout::Run::window, window);
  return run.start + (window - run.window) * slide_;
}

Time WindowGrid::end(std::int64_t window) const {
  if (size_ == slide_) return own_start(window + 1);
  if (slide_months_ != 0) return month_start(window * slide_months_ + size_months_);
  if (spans_local_days()) return instant_of(window * slide_ + size_ + offset_);
  return own_start(window) + size_;
}

// With an offset or months, these two start from a guess that a clock change may have put off.
std::int64_t WindowGrid::first_at(Time time) const {
  if (size_ == slide_) return own_last_at(time);
  if (is_plain()) return plain_first_at(time);
  std::int64_t window =
      slide_months_ != 0 ? floor_divide(month_at(time - offset_) - size_months_, slide_months_) + 1
                         : plain_first_at(time - offset_);
  while (end(window) <= time) ++window;
  while (end(window - 1) > time) --window;
  return window;
}

std::int64_t WindowGrid::own_last_at(Time time) const {
  if (is_plain()) return plain_last_at(time);
  std::int64_t window = slide_months_ != 0 ? floor_divide(month_at(time - offset_), slide_months_)
                                           : plain_last_at(time - offset_);
  while (own_start(window) > time) --window;
  while (own_start(window + 1) <= time) ++window;
  return window;
}

std::int64_t WindowGrid::last_at(Time time) const {
  return own_last_at(cycles_ ? cycles_->end(cycles_->last_at(time)) - 1 : time);
}

std::int64_t WindowGrid::plain_first_at(Time time) const {
  if (spans_local_days()) return floor_divide(midnight_before(time) - size_, slide_) + 1;
  return plain_last_at(time - size_) + 1;
}

std::int64_t WindowGrid::plain_last_at(Time time) const {
  if (!zoned_) return floor_divide(time, slide_);
  if (slide_ >= kDay) return floor_divide(midnight_before(time), slide_);
  const ZonedLayout::Run& run = zoned_->run_at(&ZonedLayout::Run::start, time);
  return run.window + floor_divide(time - run.start, slide_);
}

Duration WindowGrid::shortest() const {
  return (zoned_ ? zoned_->shortest : size_) - size_months_ * 3 * kDay;
}

Duration WindowGrid::longest() const {
  return cycles_ ? cycles_->longest() : zoned_ ? zoned_->longest : size_;
}

}  // namespace hw
