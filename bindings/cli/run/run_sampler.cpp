#include "bindings/cli/run/run_sampler.hpp"

#include <algorithm>

namespace hw::cli {
namespace {

using namespace std::chrono_literals;

// A run that waits for input still samples this often, which shows that it is alive.
constexpr headwater::Duration kHeartbeat = 1s;
constexpr headwater::Duration kShortestInterval = 20ms;
// However many streams there are, sampling takes at most this part of the time.
constexpr int kShareOfTime = 100;

}  // namespace

RunSampler::RunSampler(MetricsServer& server, std::uint32_t worker, bool has_rivals,
                       const headwater::Pipeline& pipeline, const headwater::Feed* feed,
                       const std::deque<Partition>& partitions, const Checkpoints& checkpoints)
    : server_(server),
      worker_(worker),
      pipeline_(pipeline),
      has_feed_(feed != nullptr),
      partitions_(partitions),
      checkpoints_(checkpoints) {
  if (has_feed_) server_.watch(feed, /*has_same_streams=*/!has_rivals);
}

RunSampler::~RunSampler() {
  if (has_feed_) server_.watch(nullptr);
}

headwater::Duration RunSampler::tick() {
  const Clock::time_point start = Clock::now();
  if (start < not_before_) return std::chrono::ceil<headwater::Duration>(not_before_ - start);
  Sample sample = take();
  not_before_ =
      start + std::max<Clock::duration>(kShortestInterval, kShareOfTime * (Clock::now() - start));
  sample.activity =
      pipeline_.stat("", HEADWATER_REPLAYING) == 0 ? "running" : "catching up with the journal";
  sample.due = not_before_ + kHeartbeat;
  server_.publish(worker_, std::move(sample));
  return kHeartbeat;
}

void RunSampler::before_waiting(std::string activity) {
  Sample sample = take();
  sample.activity = std::move(activity);
  sample.due = Clock::time_point::max();
  server_.publish(worker_, std::move(sample));
  not_before_ = {};
}

Sample RunSampler::take() const {
  Sample sample{.checkpointed = checkpoints_.made_at()};
  for (const headwater::Stream stream : pipeline_.streams()) {
    Figures figures;
    for (const headwater_stat stat :
         {HEADWATER_ROWS_IN, HEADWATER_ROWS_OUT, HEADWATER_BYTES_HELD, HEADWATER_WATERMARK,
          HEADWATER_LAGGING_PARTITION, HEADWATER_REJECTED_LATE, HEADWATER_REJECTED_FUTURE,
          HEADWATER_REJECTED_MALFORMED, HEADWATER_REJECTED_ERROR}) {
      figures[stat] = pipeline_.stat(stream.name(), stat);
    }
    if (stream->kind == HEADWATER_OUTPUT)
      figures[HEADWATER_RESULTS] = pipeline_.stat(stream.name(), HEADWATER_RESULTS);
    sample.streams.push_back({std::string(stream.name()), stream->kind, std::move(figures)});
  }
  for (const Partition& partition : partitions_) {
    const auto status = partition.has_ended ? std::nullopt : partition.input->bus_status();
    if (status) sample.topics.push_back({partition.table, partition.number, *status});
  }
  return sample;
}

}  // namespace hw::cli
