// What it costs to keep the ancestry of one input through a window: the tracker against a graph of
// shared_ptr nodes, in the same run. Every meter reports each hour into a daily window; at midnight
// each window becomes a step, and one in 500 is kept for another day.
//
//   tracker_bench [METERS [DAYS]]

#include <headwater.hpp>

#include <algorithm>
#include <array>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

namespace {

using headwater::check;

constexpr std::int64_t kHour = 3'600'000'000;
constexpr std::size_t kBatch = 1024;
constexpr std::size_t kKeepEvery = 500;
constexpr int kRounds = 7;

// One hour's readings.
struct Readings {
  std::vector<std::int64_t> time;
  std::vector<std::int64_t> meter;
  std::vector<double> kwh;
};

// What one would write by hand, with care: one allocation for a row, values inline, no parent list
// in an input, references moved rather than copied, and a window's list sized in advance.
class SharedGraph {
 public:
  explicit SharedGraph(std::size_t meters) : windows_(meters) {}

  void add(const Readings& rows) {
    for (std::size_t row = 0; row < rows.time.size(); ++row) {
      auto& window = windows_[rows.meter[row]];
      if (window.empty()) window.reserve(24);
      window.push_back(
          std::make_shared<Node>(Node{++number_, rows.time[row], rows.meter[row], rows.kwh[row]}));
    }
  }

  void close_windows(std::int64_t time) {
    kept_.clear();
    for (std::size_t meter = 0; meter < windows_.size(); ++meter) {
      auto step = std::make_shared<Step>(
          Step{{0, time, static_cast<std::int64_t>(meter), 1.0}, std::move(windows_[meter])});
      if (meter % kKeepEvery == 0) kept_.push_back(std::move(step));
    }
  }

 private:
  struct Node {
    std::uint64_t number;
    std::int64_t time;
    std::int64_t meter;
    double kwh;
  };
  struct Step : Node {
    std::vector<std::shared_ptr<const Node>> parents;
  };

  std::uint64_t number_ = 0;
  std::vector<std::vector<std::shared_ptr<const Node>>> windows_;
  std::vector<std::shared_ptr<const Node>> kept_;
};

class TrackerByRow {
 public:
  explicit TrackerByRow(std::size_t meters) : windows_(meters) {}

  void add(const Readings& rows) {
    for (std::size_t row = 0; row < rows.time.size(); ++row) {
      windows_[rows.meter[row]].collect(
          tracker_.input(readings_, {as_time(rows.time[row]), rows.meter[row], rows.kwh[row]}));
    }
  }

  void close_windows(std::int64_t time) {
    kept_.clear();
    for (std::size_t meter = 0; meter < windows_.size(); ++meter) {
      const headwater::Handle window = tracker_.seal(windows_[meter]);
      auto step = tracker_.derive(daily_, as_time(time), {meter, 1.0}, std::span(&window, 1));
      if (meter % kKeepEvery == 0) kept_.push_back(std::move(step));
    }
  }

 protected:
  static headwater::Time as_time(std::int64_t time) {
    return headwater::Time(headwater::Duration(time));
  }

  headwater::Tracker tracker_;
  headwater::Source readings_ = tracker_.table(
      "readings",
      {{"time", HEADWATER_TIMESTAMP}, {"meter", HEADWATER_BIGINT}, {"kwh", HEADWATER_DOUBLE}},
      "time");
  headwater::Source daily_ =
      tracker_.view("daily", {{"meter", HEADWATER_BIGINT}, {"kwh", HEADWATER_DOUBLE}});
  std::vector<headwater::Group> windows_;
  std::vector<headwater::Handle> kept_;
};

class TrackerByBatch : TrackerByRow {
 public:
  using TrackerByRow::TrackerByRow;

  void add(const Readings& rows) {
    for (std::size_t first = 0; first < rows.time.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, rows.time.size() - first);
      const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, &rows.time[first]},
                                          {HEADWATER_BIGINT, 0, &rows.meter[first]},
                                          {HEADWATER_DOUBLE, 0, &rows.kwh[first]}};
      const headwater_batch batch{count, 3, columns};
      check(headwater_tracker_input_batch(tracker_.get(), readings_, &batch, handles_.data()));
      for (std::size_t i = 0; i < count; ++i) groups_[i] = windows_[rows.meter[first + i]].get();
      check(headwater_group_collect_batch(groups_.data(), handles_.data(), count));
    }
  }

  void close_windows(std::int64_t time) {
    kept_.clear();
    const std::vector<std::int64_t> times(kBatch, time);
    const std::vector<double> totals(kBatch, 1.0);
    std::vector<std::int64_t> meters(kBatch);
    std::vector<headwater_handle> steps(kBatch);
    for (std::size_t first = 0; first < windows_.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, windows_.size() - first);
      for (std::size_t i = 0; i < count; ++i) groups_[i] = windows_[first + i].get();
      check(headwater_tracker_seal_batch(tracker_.get(), groups_.data(), count, handles_.data()));
      std::iota(meters.begin(), meters.end(), first);
      const headwater_column columns[] = {{HEADWATER_BIGINT, 0, meters.data()},
                                          {HEADWATER_DOUBLE, 0, totals.data()}};
      const headwater_batch batch{count, 2, columns};
      check(headwater_tracker_derive_batch(tracker_.get(), daily_, times.data(), &batch,
                                           handles_.data(), nullptr, steps.data()));
      for (std::size_t i = 0; i < count; ++i) {
        if ((first + i) % kKeepEvery == 0) kept_.emplace_back(std::exchange(steps[i], 0));
      }
      headwater_handle_release_batch(handles_.data(), count);
      headwater_handle_release_batch(steps.data(), count);
    }
  }

 private:
  std::array<headwater_handle, kBatch> handles_{};
  std::array<headwater_group*, kBatch> groups_{};
};

template <class Graph>
double nanoseconds_per_input(std::size_t meters, std::int64_t days) {
  Readings rows{std::vector<std::int64_t>(meters), std::vector<std::int64_t>(meters),
                std::vector<double>(meters, 0.25)};
  std::iota(rows.meter.begin(), rows.meter.end(), 0);
  const std::clock_t start = std::clock();
  {
    Graph graph(meters);
    for (std::int64_t hour = 0; hour < 24 * days; ++hour) {
      std::ranges::fill(rows.time, hour * kHour);
      graph.add(rows);
      if (hour % 24 == 23) graph.close_windows((hour + 1) * kHour - 1);
    }
  }
  return 1e9 * (std::clock() - start) / CLOCKS_PER_SEC / (24.0 * days * meters);
}

}  // namespace

int main(int argc, char** argv) {
  const std::int64_t meters = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 10'000;
  const std::int64_t days = argc > 2 ? std::strtoll(argv[2], nullptr, 10) : 10;
  if (meters <= 0 || days <= 0) {
    std::fputs("usage: tracker_bench [METERS [DAYS]]\n", stderr);
    return 2;
  }
  // Handles may cross threads, and shared_ptr only counts atomically once there has been a second.
  std::thread([] {}).join();

  std::array<double, kRounds> shared{};
  std::array<double, kRounds> by_batch{};
  std::array<double, kRounds> by_row{};
  for (int round = 0; round < kRounds; ++round) {
    shared[round] = nanoseconds_per_input<SharedGraph>(meters, days);
    by_batch[round] = nanoseconds_per_input<TrackerByBatch>(meters, days);
    by_row[round] = nanoseconds_per_input<TrackerByRow>(meters, days);
  }
  const auto median = [](std::array<double, kRounds> costs) {
    std::ranges::sort(costs);
    return costs[kRounds / 2];
  };
  const auto report = [&](const char* name, double cost) {
    std::printf("%-20s %6.1f ns of CPU per input  %4.2f of shared_ptr\n", name, cost,
                cost / median(shared));
  };
  report("shared_ptr graph", median(shared));
  report("tracker, by batch", median(by_batch));
  report("tracker, by row", median(by_row));
}
