// What checkpoints cost on the grid workload, with a journal. Every meter reports each hour into a
// daily window, so the live state follows the number of meters, and not that of the days.
//
//   checkpoint_bench [METERS [DAYS]]

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <headwater.hpp>
#include <numeric>
#include <vector>

namespace {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

constexpr std::int64_t kHour = 3'600'000'000;
constexpr Seconds kPeriod{10};
constexpr int kRounds = 5;

constexpr std::string_view kBlackouts = R"(
  CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, kwh DOUBLE PRECISION)
    WITH (event_time = 'ts', max_future = 'off');
  CREATE VIEW idle AS SELECT window_time AS ts, meter FROM TUMBLE(readings, ts, INTERVAL '1 day')
    GROUP BY meter, window_time HAVING sum(kwh) = 0;
  CREATE VIEW blackouts AS SELECT window_start, count(*) AS meters
    FROM TUMBLE(idle, ts, INTERVAL '1 day') GROUP BY window_start HAVING count(*) > 7)";

struct Cost {
  double bytes;
  Seconds time;
};

class Grid {
 public:
  Grid(std::size_t meters, const std::filesystem::path& directory)
      : path_(directory / "checkpoint"),
        pipeline_(kBlackouts, {{"keep_results", "false"}}, &feed_),
        source_(pipeline_.open_source("readings")),
        times_(meters),
        meters_(meters),
        kwh_(meters, 0.25) {
    feed_.journal(directory.native());
    std::iota(meters_.begin(), meters_.end(), 0);
    for (std::size_t meter = 0; meter < meters; meter += 500) kwh_[meter] = 0;
  }

  // Stops at 23:00, when the state is at its largest.
  void run_to(std::int64_t day) {
    const std::array<headwater_column, 3> columns{{{HEADWATER_TIMESTAMP, 0, times_.data()},
                                                   {HEADWATER_BIGINT, 0, meters_.data()},
                                                   {HEADWATER_DOUBLE, 0, kwh_.data()}}};
    for (; hour_ < 24 * day; ++hour_) {
      std::ranges::fill(times_, hour_ * kHour);
      (void)pipeline_.push_batch(source_, {times_.size(), columns.size(), columns.data()});
    }
  }

  // Saved, written and synced: the median of a few.
  Cost checkpoint() {
    std::array<Cost, kRounds> costs{};
    for (Cost& cost : costs) {
      const auto start = Clock::now();
      const headwater::Checkpoint saved = pipeline_.save().value();
      const std::string_view bytes = saved.bytes();
      const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
      if (write(file, bytes.data(), bytes.size()) != std::ssize(bytes) || fsync(file) != 0) {
        throw std::runtime_error("cannot write " + path_.native());
      }
      close(file);
      cost = {static_cast<double>(bytes.size()), Clock::now() - start};
    }
    std::ranges::sort(costs, {}, &Cost::time);
    return costs[kRounds / 2];
  }

 private:
  std::filesystem::path path_;
  headwater::Feed feed_;
  headwater::Pipeline pipeline_;
  headwater::Source source_;
  std::int64_t hour_ = 0;
  std::vector<std::int64_t> times_;
  std::vector<std::int64_t> meters_;
  std::vector<double> kwh_;
};

Cost measure(Grid& grid, std::size_t meters, std::int64_t day) {
  grid.run_to(day);
  const Cost cost = grid.checkpoint();
  std::printf("%8zu meters, day %4ld: %7.2f MB in %6.1f ms\n", meters, day, cost.bytes / 1e6,
              cost.time.count() * 1e3);
  return cost;
}

bool run(std::size_t meters, std::int64_t days, const std::filesystem::path& directory) {
  Grid small(meters, directory / "small");
  const Cost early = measure(small, meters, 2);
  const Cost late = measure(small, meters, days);
  Grid large(4 * meters, directory / "large");
  const Cost wide = measure(large, 4 * meters, 2);
  // The pipeline stands still for a checkpoint, so its time is what throughput loses.
  const double share = late.time / kPeriod;
  std::printf("%ld times the run's length: %.2f times the size, %.2f times the time\n", days / 2,
              late.bytes / early.bytes, late.time / early.time);
  std::printf("4 times the live state: %.2f times the size, %.2f times the time\n",
              wide.bytes / early.bytes, wide.time / early.time);
  std::printf("a checkpoint every 10 seconds takes %.2f%% of the time\n", 100 * share);
  return late.bytes < 1.1 * early.bytes && share < 0.05;
}

}  // namespace

int main(int argc, char** argv) try {
  std::string directory = std::filesystem::temp_directory_path() / "headwater-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) throw std::runtime_error("cannot make " + directory);
  const bool is_cheap =
      run(argc > 1 ? std::stoul(argv[1]) : 10'000, argc > 2 ? std::stol(argv[2]) : 200, directory);
  std::filesystem::remove_all(directory);
  return is_cheap ? 0 : 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
