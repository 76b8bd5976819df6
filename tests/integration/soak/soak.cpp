// soak ROWS: runs a query with a journal, a recording, retention and checkpoints, while one
// subscriber stays and others come and go. Fails if one of them sees a fault, or if memory,
// descriptors or disk grow.

#include <dirent.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "tests/integration/soak/auditor.hpp"
#include "tests/support/scratch.hpp"

namespace headwater::soak {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMiB = 1 << 20;

// ---- What the process uses ----------------------------------------------------------------------

struct Listing {
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  std::int64_t recorded_bytes = 0;
};

Listing list(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  require(folder != nullptr, "cannot list a folder");
  Listing listing;
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] == '.') continue;
    ++listing.entries;
    struct stat file {};
    if (fstatat(dirfd(folder), entry->d_name, &file, 0) != 0) continue;
    (std::string_view(entry->d_name).ends_with(".recording") ? listing.recorded_bytes
                                                             : listing.bytes) += file.st_size;
  }
  closedir(folder);
  return listing;
}

std::int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

std::int64_t resident_bytes() {
  std::FILE* file = std::fopen("/proc/self/statm", "re");
  require(file != nullptr, "cannot read /proc/self/statm");
  char line[256] = "";
  const bool is_read = std::fgets(line, sizeof line, file) != nullptr;
  std::fclose(file);
  require(is_read, "cannot read /proc/self/statm");
  char* second = nullptr;
  std::strtoll(line, &second, 10);
  return std::strtoll(second, nullptr, 10) * getpagesize();
}

// Something that must stay flat, measured after each round.
struct Gauge {
  // A passing peak is no growth, so the least of the last quarter is set against the first's most.
  bool report() const {
    const std::span all(samples);
    const auto [first_least, first_most] = std::ranges::minmax(all.first(all.size() / 4));
    const auto [last_least, last_most] = std::ranges::minmax(all.last(all.size() / 4));
    const bool is_flat = last_least <= first_most + slack;
    fmt::print("{:<14}{:>9} to {:<9}{:>9} to {:<9}{:>9}  {}\n", name, first_least / unit,
               first_most / unit, last_least / unit, last_most / unit, std::ranges::max(all) / unit,
               is_flat ? "flat" : "GROWS");
    return is_flat;
  }

  const char* name;
  std::int64_t unit;
  std::int64_t slack;
  std::function<std::int64_t()> measure;
  std::vector<std::int64_t> samples{};
};

// ---- Subscribers --------------------------------------------------------------------------------

// Audits a feed on a thread of its own, until it ends or `is_done` says so.
class Subscriber {
 public:
  Subscriber(std::string_view address, const Options& options,
             std::function<bool(const Auditor&)> is_done)
      : reader_(Reader::open(address, options)), thread_([this, is_done = std::move(is_done)] {
          try {
            while (!auditor_.has_ended && !is_done(auditor_)) {
              for (const Event event : reader_.next(5ms)) auditor_.check(event);
            }
          } catch (const std::exception& error) {
            fmt::print(stderr, "soak: a subscriber failed: {}\n", error.what());
            std::_Exit(1);  // the producer may be waiting for it
          }
        }) {}

  const Auditor& join() {
    thread_.join();
    return auditor_;
  }

 private:
  Reader reader_;
  Auditor auditor_;
  std::thread thread_;
};

// ---- The run ------------------------------------------------------------------------------------

class Soak {
 public:
  explicit Soak(std::int64_t rows)
      : rows_(rows),
        rounds_(std::clamp<std::int64_t>(rows / 1'000'000, 16, 500)),
        retained_(std::min(rows / 16, 32 * kMiB)),
        pipeline_(kQuery, {}, &feed_),
        source_(pipeline_.open_source("readings")) {
    feed_.journal(journal_.path(), Options()
                                       .set("retain_size", retained_)
                                       .set("record", "3650 days")
                                       .set("record_size", retained_));
    served_ = feed_.serve("tcp://127.0.0.1:*", {{"timeout", "10 minutes"}});
    published_ = feed_.publish("tcp://127.0.0.1:*", {{"snapshot_every", "20ms"}});
  }

  bool run() {
    Gauge gauges[] = {
        {"heap, KiB", 1024, 2 * kMiB, heap_bytes},
        {"resident, KiB", 1024, 32 * kMiB, resident_bytes},
        {"descriptors", 1, 4, [] { return list("/proc/self/fd").entries; }},
        {"threads", 1, 0, [] { return list("/proc/self/task").entries; }},
        {"journal, KiB", 1024, retained_, [&] { return list(journal_.path()).bytes; }},
        {"recording, KiB", 1024, retained_ / 2,
         [&] { return list(journal_.path()).recorded_bytes; }}};
    Subscriber steady(served_, {{"timeout", "10 minutes"}}, [](const Auditor&) { return false; });
    feed_.wait_for_subscribers(1);
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t round = 1; round <= rounds_; ++round) {
      push_among_visitors(rows_ * round / rounds_);
      // Retention spares what follows a checkpoint, so the steady subscriber has no excuse.
      feed_.drain();
      pipeline_.save();
      for (Gauge& gauge : gauges) gauge.samples.push_back(gauge.measure());
    }
    pipeline_.finish();
    pull();
    const Auditor& seen = steady.join();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    fmt::print("{} rows and {} results in {} rounds, {:.1f} s\n", pushed_, results_, rounds_,
               took.count());
    fmt::print("the steady subscriber checked {} results, with {} gaps\n", seen.results, seen.gaps);
    fmt::print("{} visitors checked {} results, with {} gaps\n\n", visits_, visitors_results_,
               visitors_gaps_);
    fmt::print("{:<14}{:^22}{:^22}{:>9}\n", "", "first quarter", "last quarter", "most");
    bool is_flat = true;
    for (const Gauge& gauge : gauges) is_flat &= gauge.report();
    require(seen.results == results_ && seen.gaps == 0, "the steady subscriber missed something");
    return is_flat;
  }

 private:
  void push_among_visitors(std::int64_t end) {
    std::atomic<bool> is_over = false;
    const auto at_once = [&](const Auditor&) { return is_over.load(); };
    const auto after_a_result = [&](const Auditor& seen) { return is_over && seen.results > 0; };
    const Reader never_reads = Reader::open(served_);
    Subscriber visitors[] = {{served_, {}, after_a_result},
                             {journal_.path(), {}, after_a_result},
                             {served_, {{"from", "now"}}, at_once},
                             {published_, {{"published", "true"}}, at_once}};
    push((pushed_ + end) / 2);
    is_over = true;
    push(end);
    for (Subscriber& visitor : visitors) {
      const Auditor& seen = visitor.join();
      visitors_results_ += seen.results;
      visitors_gaps_ += seen.gaps;
    }
    visits_ += std::ssize(visitors) + 1;
  }

  void push(std::int64_t end) {
    constexpr std::int64_t kBatch = 4096;
    std::int64_t cells[3][kBatch];
    const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, cells[0]},
                                        {HEADWATER_BIGINT, 0, cells[1]},
                                        {HEADWATER_BIGINT, 0, cells[2]}};
    while (pushed_ < end) {
      const auto count = static_cast<std::size_t>(std::min(kBatch, end - pushed_));
      for (std::size_t row = 0; row < count; ++row) {
        const Reading next = reading(pushed_ + row + 1);
        cells[0][row] = next.time;
        cells[1][row] = next.meter;
        cells[2][row] = next.wh;
      }
      pushed_ += pipeline_.push_batch(source_, {count, 3, columns});
      pull();
    }
  }

  void pull() {
    while (const auto results = pipeline_.pull()) results_ += std::ssize(*results);
  }

  const std::int64_t rows_;
  const std::int64_t rounds_;
  const std::int64_t retained_;
  const test::Scratch journal_;
  Feed feed_;
  Pipeline pipeline_;
  Source source_;
  std::string served_;
  std::string published_;

  std::int64_t pushed_ = 0;
  std::int64_t results_ = 0;
  std::int64_t visits_ = 0;
  std::int64_t visitors_results_ = 0;
  std::int64_t visitors_gaps_ = 0;
};

}  // namespace
}  // namespace headwater::soak

int main(int count, char** arguments) try {
  char* rest = nullptr;
  const std::int64_t rows = count == 2 ? std::strtoll(arguments[1], &rest, 10) : 0;
  if (rows < 1'000'000 || rows > 1'000'000'000'000 || *rest != 0) {
    std::fputs("usage: soak ROWS, a whole number from a million to a million million\n", stderr);
    return 2;
  }
  return headwater::soak::Soak(rows).run() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 1;
}
