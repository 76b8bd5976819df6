#include "runtime/plan/window_grid.hpp"

#include <algorithm>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/expr/builtin.hpp"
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

WindowGrid::WindowGrid(Duration slide, Duration size, const std::string& zone)
    : slide_(slide), size_(size) {
  if (std::min(slide, size) <= 0 || std::max(slide, size) > kLongestDuration) {
    fail(Code::invalid_argument, "a window's size and slide must be above zero, up to 100 years");
  }
  if (zone.empty() || zone == "UTC") return;
  const std::optional<TimeZone> found = TimeZone::find(zone);
  if (!found) {
    fail(Code::invalid_argument, "unknown time zone '{}'; write a name such as 'Europe/Berlin'",
         excerpt(zone));
  }
  if (slide % kDay != 0 && kDay % slide != 0) {
    fail(Code::invalid_argument,
         "windows {} apart cannot be aligned to midnight; use whole days, or a length that "
         "divides a day",
         format_duration(slide));
  }
  ZonedLayout layout{*found, {}, {}, size, size};
  if (slide == kDay) layout.find_skipped_days();
  if (slide < kDay) {
    layout.lay_out_runs(slide, size == slide);
  } else if (size % kDay == 0) {
    layout.measure_days(size);
  }
  zoned_ = std::make_shared<const ZonedLayout>(std::move(layout));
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

Time WindowGrid::start(std::int64_t window) const {
  if (!zoned_) return window * slide_;
  if (slide_ >= kDay) return instant_of(window * slide_);
  const ZonedLayout::Run& run = zoned_->run_at(&ZonedLayout::Run::window, window);
  return run.start + (window - run.window) * slide_;
}

Time WindowGrid::end(std::int64_t window) const {
  if (size_ == slide_) return start(window + 1);
  if (spans_local_days()) return instant_of(window * slide_ + size_);
  return start(window) + size_;
}

std::int64_t WindowGrid::first_at(Time time) const {
  if (size_ == slide_) return last_at(time);
  if (spans_local_days()) return floor_divide(midnight_before(time) - size_, slide_) + 1;
  return last_at(time - size_) + 1;
}

std::int64_t WindowGrid::last_at(Time time) const {
  if (!zoned_) return floor_divide(time, slide_);
  if (slide_ >= kDay) return floor_divide(midnight_before(time), slide_);
  const ZonedLayout::Run& run = zoned_->run_at(&ZonedLayout::Run::start, time);
  return run.window + floor_divide(time - run.start, slide_);
}

Duration WindowGrid::shortest() const { return zoned_ ? zoned_->shortest : size_; }
Duration WindowGrid::longest() const { return zoned_ ? zoned_->longest : size_; }

}  // namespace hw
