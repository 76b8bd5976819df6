#include "runtime/plan/window_grid.hpp"

#include <algorithm>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/expr/zone.hpp"

namespace hw {

struct WindowGrid::Zone {
  // Windows that start one slide apart, from a midnight until the next run.
  struct Run {
    Time start;
    std::int64_t window;
  };

  LocalClock clock;
  std::vector<Run> runs;       // for a slide of less than a day
  std::vector<Time> left_out;  // for a slide of one day: midnights of days that never began
  Duration shortest;
  Duration longest;

  // A new run begins after each day whose length is not a whole number of slides.
  void lay_out_runs(Duration slide, bool tumbles) {
    runs.push_back({clock.midnight(floor_divide(kEarliestTime, kDay)), 0});
    for (const Time change : clock.changes()) {
      for (const std::int64_t day : {clock.day_at(change), clock.day_at(change) + 1}) {
        const Duration length = clock.midnight(day) - runs.back().start;
        if (length <= 0 || length % slide == 0) continue;
        runs.push_back({clock.midnight(day), runs.back().window + length / slide + 1});
        if (tumbles) shortest = std::min(shortest, length % slide);
      }
    }
  }

  bool leaves_out_a_day(Time change) const {
    return clock.midnight(clock.day_at(change) - 1) == change;
  }

  // Two windows would start at once there, and two end at once.
  void find_days_left_out() {
    for (const Time change : clock.changes()) {
      if (leaves_out_a_day(change)) left_out.push_back((clock.day_at(change) - 1) * kDay);
    }
  }

  // A window of whole days gains or loses all the changes that it spans.
  void measure_days(Duration size) {
    const std::vector<Time> changes = clock.changes();
    std::vector<Duration> jumps;
    jumps.reserve(changes.size());
    for (const Time at : changes) {
      const Duration uncounted = !left_out.empty() && leaves_out_a_day(at) ? kDay : 0;
      jumps.push_back(clock.reading_at(at) - clock.reading_at(at - 1) - 1 - uncounted);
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
  const std::optional<LocalClock> clock = LocalClock::find(zone);
  if (!clock) {
    fail(Code::invalid_argument, "unknown time zone '{}'; write a name such as 'Europe/Berlin'",
         excerpt(zone));
  }
  if (slide % kDay != 0 && kDay % slide != 0) {
    fail(Code::invalid_argument,
         "windows {} apart cannot be aligned to midnight; use whole days, or a length that "
         "divides a day",
         format_duration(slide));
  }
  Zone laid_out{*clock, {}, {}, size, size};
  if (slide == kDay) laid_out.find_days_left_out();
  if (slide < kDay) {
    laid_out.lay_out_runs(slide, size == slide);
  } else if (size % kDay == 0) {
    laid_out.measure_days(size);
  }
  zone_ = std::make_shared<const Zone>(std::move(laid_out));
}

Time WindowGrid::time_of(Time midnight) const {
  for (const Time missing : zone_->left_out) midnight += missing <= midnight ? kDay : 0;
  return zone_->clock.time_of(midnight);
}

Time WindowGrid::midnight_before(Time time) const {
  const Time reading = zone_->clock.day_at(time) * kDay;
  return reading -
         (std::ranges::lower_bound(zone_->left_out, reading) - zone_->left_out.begin()) * kDay;
}

Time WindowGrid::start(std::int64_t window) const {
  if (!zone_) return window * slide_;
  if (slide_ >= kDay) return time_of(window * slide_);
  const Zone::Run& run = zone_->run_at(&Zone::Run::window, window);
  return run.start + (window - run.window) * slide_;
}

Time WindowGrid::end(std::int64_t window) const {
  if (size_ == slide_) return start(window + 1);
  if (spans_local_days()) return time_of(window * slide_ + size_);
  return start(window) + size_;
}

std::int64_t WindowGrid::first_at(Time time) const {
  if (size_ == slide_) return last_at(time);
  if (spans_local_days()) return floor_divide(midnight_before(time) - size_, slide_) + 1;
  return last_at(time - size_) + 1;
}

std::int64_t WindowGrid::last_at(Time time) const {
  if (!zone_) return floor_divide(time, slide_);
  if (slide_ >= kDay) return floor_divide(midnight_before(time), slide_);
  const Zone::Run& run = zone_->run_at(&Zone::Run::start, time);
  return run.window + floor_divide(time - run.start, slide_);
}

Duration WindowGrid::shortest() const { return zone_ ? zone_->shortest : size_; }
Duration WindowGrid::longest() const { return zone_ ? zone_->longest : size_; }

}  // namespace hw
