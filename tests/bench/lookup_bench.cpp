// What `why` and `impact` cost against reading the whole journal, in the same run. Every meter
// reports each hour into a daily sum, so every input is in the journal. Each look-up opens the
// journal anew, and each stage has a process to itself, so that its peak memory is its own.
//
//   lookup_bench [METERS [DAYS]]

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <headwater.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <numeric>

namespace {

namespace fs = std::filesystem;

constexpr int kLookups = 50;

constexpr const char* kQuery = R"(
  CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
  SELECT meter, window_start, sum(wh) AS total
  FROM TUMBLE(readings, ts, INTERVAL '1 day') GROUP BY meter, window_start;)";

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

// As good as random here, and the same in every run.
std::size_t scattered(std::size_t count) { return count * 0x9e37'79b9'7f4a'7c15 >> 24; }

void write_journal(const std::string& directory, std::size_t meters, std::size_t days) {
  headwater::Feed feed;
  feed.journal(directory);
  headwater::Pipeline pipeline(kQuery, {{"keep_results", "false"}}, &feed);
  const auto source = pipeline.open_source("readings");
  std::vector<std::int64_t> time(meters);
  std::vector<std::int64_t> meter(meters);
  std::vector<std::int64_t> energy(meters);
  std::iota(meter.begin(), meter.end(), 0);
  const std::array<headwater_column, 3> columns{{{HEADWATER_TIMESTAMP, 0, time.data()},
                                                 {HEADWATER_BIGINT, 0, meter.data()},
                                                 {HEADWATER_BIGINT, 0, energy.data()}}};
  std::size_t rows = 0;
  for (std::size_t hour = 0; hour < 24 * days; ++hour) {
    std::ranges::fill(time, hour * 3'600'000'000);
    std::ranges::generate(energy, [&] { return scattered(++rows) % 1000; });
    require(pipeline.push_batch(source, {meters, columns.size(), columns.data()}) == meters,
            "some rows were not taken");
  }
  pipeline.finish();
}

void scan(const std::string& directory, std::size_t inputs) {
  auto reader = headwater::Reader::open(directory);
  for (std::size_t seen = 0;;) {
    for (const headwater::Event event : reader.next()) {
      if (event.kind() == HEADWATER_EVENT_RESULT) seen += event.explanation().inputs().size();
      if (event.kind() == HEADWATER_EVENT_END) return require(seen == inputs, "the scan is short");
    }
  }
}

void why(const std::string& directory, std::size_t result) {
  const auto found = headwater::Journal(directory).why("result:" + std::to_string(result));
  require(found.inputs().size() == 24, "a result lacks some inputs");
}

void impact(const std::string& directory, std::size_t input) {
  auto found = headwater::Journal(directory).impact("readings:" + std::to_string(input));
  require(found.next() && found.why().inputs().size() == 24 && !found.next(),
          "an input did not cause one whole result");
}

struct Cost {
  double seconds;  // of processor time, in each of the rounds
  double megabytes;
};

Cost measure(int rounds, const std::function<void(std::size_t random)>& stage) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    for (int round = 0; round < rounds; ++round) stage(scattered(round + 1));
    std::_Exit(0);
  }
  int status = 0;
  rusage used{};
  require(wait4(child, &status, 0, &used) == child && status == 0, "a stage failed");
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return {(seconds(used.ru_utime) + seconds(used.ru_stime)) / rounds, used.ru_maxrss * 1024 / 1e6};
}

// Returns whether both look-ups met the target.
bool compare(const std::string& directory, std::size_t meters, std::size_t days) {
  const std::size_t inputs = meters * days * 24;
  const Cost writing = measure(1, [&](std::size_t) { write_journal(directory, meters, days); });
  const Cost scanning = measure(1, [&](std::size_t) { scan(directory, inputs); });
  const auto report = [&](const char* stage, Cost cost) {
    std::printf("%-28s %9.2f ms %8.3f%% of a scan %6.1f MB\n", stage, cost.seconds * 1e3,
                100 * cost.seconds / scanning.seconds, cost.megabytes);
    return cost.seconds < scanning.seconds / 100 && cost.megabytes < 100;
  };
  const auto any_why = [&](std::size_t random) { why(directory, 1 + random % (meters * days)); };
  const auto any_impact = [&](std::size_t random) { impact(directory, 1 + random % inputs); };
  report("writing, with the index", writing);
  report("full scan", scanning);
  const bool is_why_quick = report("why", measure(kLookups, any_why));
  const bool is_impact_quick = report("impact", measure(kLookups, any_impact));

  std::uintmax_t bytes = 0;
  std::uintmax_t index_bytes = 0;
  for (const auto& file : fs::directory_iterator(directory)) {
    const bool is_index = file.path().extension() == ".index";
    (is_index ? index_bytes : bytes) += file.file_size();
    if (is_index) fs::remove(file);
  }
  report("why, rebuilding the index", measure(1, any_why));
  std::printf("%zu inputs in %.1f MB of segments and %.2f MB of index\n", inputs, bytes / 1e6,
              index_bytes / 1e6);
  return is_why_quick && is_impact_quick;
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t meters = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 10'000;
  const std::size_t days = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 42;
  std::string directory = fs::temp_directory_path() / "lookup-bench-XXXXXX";
  if (meters == 0 || days == 0 || mkdtemp(directory.data()) == nullptr) return 2;
  bool is_met = false;
  try {
    is_met = compare(directory, meters, days);
    std::printf("under 1%% of a scan, in under 100 MB: %s\n", is_met ? "yes" : "NO");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  fs::remove_all(directory);
  return is_met ? 0 : 1;
}
