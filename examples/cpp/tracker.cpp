// The blackout query of producer.cpp with hand-written operators, traced by a tracker.

#include <chrono>
#include <headwater.hpp>
#include <iostream>
#include <utility>
#include <vector>

namespace {

using namespace std::chrono;

constexpr int kMeters = 200;
constexpr int kDays = 3;
constexpr sys_days kStart = 2024y / January / 1;

class BlackoutQuery {
 public:
  explicit BlackoutQuery(headwater::Tracker& tracker)
      : tracker_(tracker),
        readings_(tracker.table(
            "readings",
            {{"ts", HEADWATER_TIMESTAMP}, {"meter", HEADWATER_BIGINT}, {"wh", HEADWATER_BIGINT}},
            "ts")),
        idle_(tracker.view("idle", {{"meter", HEADWATER_BIGINT}})),
        blackouts_(tracker.output("blackouts", {{"meters", HEADWATER_BIGINT}})) {}

  void add_reading(headwater::Time time, int meter, int wh) {
    windows_[meter].total += wh;
    windows_[meter].readings.collect(tracker_.input(readings_, {time, meter, wh}));
  }

  void close_day(headwater::Time time) {
    std::vector<headwater::Handle> idle_meters;
    for (int meter = 0; meter < kMeters; ++meter) {
      // The readings go with this handle, unless the meter was idle.
      const headwater::Handle day = tracker_.seal(windows_[meter].readings);
      if (std::exchange(windows_[meter].total, 0) != 0) continue;
      idle_meters.push_back(tracker_.derive(idle_, time, {meter}, {day}));
    }
    if (idle_meters.size() <= 7) return;
    print(tracker_.why(tracker_.emit(blackouts_, time, {idle_meters.size()}, idle_meters).handle));
  }

 private:
  // The operator's own state, and a group beside it.
  struct Window {
    int total = 0;
    headwater::Group readings;
  };

  static void print(const headwater::Explanation& why) {
    std::cout << why.result().id() << " has " << why.inputs().size() << " inputs\n";
    for (const headwater::Row step : why.steps()) {
      std::cout << "  meter " << step["meter"].integer() << ": " << step.parents().size()
                << " readings, from " << step.parents()[0].id() << '\n';
    }
  }

  headwater::Tracker& tracker_;
  headwater::Source readings_, idle_, blackouts_;
  Window windows_[kMeters];
};

}  // namespace

int main() try {
  headwater::Tracker tracker;
  BlackoutQuery query(tracker);
  std::cout << "Simulating " << kMeters << " smart meters, of which 8 lose power for a day.\n";
  for (int hour = 0; hour < 24 * kDays; ++hour) {
    for (int meter = 0; meter < kMeters; ++meter) {
      query.add_reading(kStart + hours(hour), meter, meter / 8 == 5 && hour / 24 == 1 ? 0 : 250);
    }
    if (hour % 24 == 23) query.close_day(kStart + hours(hour + 1) - 1us);
  }
  std::cout << tracker.finish() << " handles leaked\n";
} catch (const headwater::Error& error) {
  std::cerr << "tracker: " << error.what() << '\n';
  return 1;
}
