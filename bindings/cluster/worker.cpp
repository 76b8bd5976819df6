#include <algorithm>
#include <memory>

#include "bindings/cli/run/run.hpp"
#include "bindings/cluster/job.hpp"
#include "capi/internal/headwater_host.h"

namespace hw::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kMostBatchesInTurn = 8;
constexpr std::size_t kRowsSentInTurn = 3000;  // to each other worker
constexpr std::uint64_t kMemoryForEachBatch = 8 << 20;
// Timely waits for its messages alone, so inputs that have nothing are asked again this soon.
constexpr headwater::Duration kWaitForInput = 5ms;
constexpr headwater::Duration kLongestWait = 50ms;

// Only worker 0 has results to print, or a feed.
RunArguments arguments_of(std::uint32_t worker, const RunArguments& all) {
  if (worker == 0) return all;
  return {.query = all.query,
          .inputs = all.inputs,
          .provenance = provenance(all) == "off" ? "off" : "backward",
          .print = "none",
          .printing = all.printing,
          .memory_limit = all.memory_limit,
          .stats = all.stats,
          .stats_every = all.stats_every};
}

// What readers gain on each other waits in windows, so a tight limit needs short turns.
std::uint64_t batches_in_turn(std::uint64_t memory_limit) {
  if (memory_limit == 0) return kMostBatchesInTurn;
  return std::clamp<std::uint64_t>(memory_limit / kMemoryForEachBatch, 1, kMostBatchesInTurn);
}

bool has_enough_to_send(headwater::Pipeline& pipeline, std::uint32_t others) {
  std::size_t rows = 0;
  headwater::check(headwater_host_count_unsent(pipeline.get(), &rows));
  return rows > kRowsSentInTurn * others;
}

bool has_all_lookups(const headwater::Pipeline& pipeline) {
  return std::ranges::all_of(pipeline.streams(), [&](headwater::Stream stream) {
    return stream->kind != HEADWATER_TABLE || stream->time_column >= 0 ||
           pipeline.stat(stream.name(), HEADWATER_WATERMARK) == INT64_MAX;
  });
}

WorkerRole role_of(std::uint32_t worker, std::uint32_t workers, bool has_feed) {
  return {worker, workers,
          [=](headwater::Options& options) {
            headwater::check(headwater_host_set_topology(options.get(), worker, workers, has_feed));
          },
          [](headwater::Pipeline& pipeline, headwater::Source source) {
            headwater::check(headwater_host_mark_remote(pipeline.get(), source));
          }};
}

}  // namespace
}  // namespace hw::cli

using namespace hw::cli;

struct cluster_worker {
  cluster_worker(cluster_job& whole, std::uint32_t worker, std::uint32_t workers)
      : job(whole),
        index(worker),
        others(workers - 1),
        arguments(arguments_of(worker, job.arguments)),
        run(arguments, job.query,
            role_of(worker, workers, provenance(job.arguments) == "forward")) {
    run.report_to(job.metrics.get());
    if (worker == 0) return;
    run.rejects().forward_to([this](std::string text) { to_forward.push_back(std::move(text)); },
                             !job.arguments.rejects.empty());
  }

  // Rows that came before the other workers' lookup tables would have to be held.
  bool is_free_to_read() {
    has_loaded = has_loaded || has_all_lookups(run.pipeline());
    return has_loaded || scheduler->is_loading();
  }

  cluster_turn take_turn(bool may_read) {
    run.delivery().deliver(nullptr);
    const std::uint64_t most = batches_in_turn(arguments.memory_limit);
    std::uint64_t batches = 0;
    while (batches < most && interrupted() == 0 && scheduler->turn(may_read && is_free_to_read())) {
      ++batches;
      if (has_enough_to_send(run.pipeline(), others)) break;
    }
    if (interrupted() != 0) return {};
    if (scheduler->has_ended() && !std::exchange(has_finished, true)) run.pipeline().finish();
    const auto position = scheduler->position();
    cluster_turn turn{batches > 0, position.has_value(), position.value_or(0)};
    if (batches == 0)
      turn.wait =
          sooner(rest(), may_read && !has_finished ? kWaitForInput : headwater::kForever).count();
    return turn;
  }

  // Returns the time until the next tick. Ticking sooner would never end where all inputs are
  // idle, as each tick then moves time on, and the news of that wakes the workers again.
  headwater::Duration rest() {
    const auto now = InputScheduler::Clock::now();
    if (now >= next_tick) next_tick = now + sooner(scheduler->tick(), kLongestWait);
    run.delivery().flush();
    return std::chrono::ceil<headwater::Duration>(next_tick - now);
  }

  cluster_job& job;
  const std::uint32_t index;
  const std::uint32_t others;
  const RunArguments arguments;
  Run run;
  InputScheduler* scheduler = nullptr;
  InputScheduler::Clock::time_point next_tick;
  bool has_loaded = false;
  bool has_finished = false;
  std::vector<std::string> to_forward;
};

cluster_worker* cluster_worker_open(cluster_job* job, uint32_t worker, uint32_t workers) {
  cluster_worker* opened = nullptr;
  job->attempt([&] { opened = new cluster_worker(*job, worker, workers); });
  return opened;
}

bool cluster_worker_begin(cluster_worker* worker) {
  return worker->job.attempt([&] {
    worker->run.open_outputs();
    worker->scheduler = &worker->run.begin();
  });
}

headwater_pipeline* cluster_worker_pipeline(cluster_worker* worker) {
  return worker->run.pipeline().get();
}

bool cluster_worker_turn(cluster_worker* worker, bool may_read, cluster_turn* turn,
                         void (*forward)(void*, headwater_text), void* context) {
  const bool is_well = worker->job.attempt([&] { *turn = worker->take_turn(may_read); });
  for (const std::string& message : worker->to_forward) forward(context, headwater::text(message));
  worker->to_forward.clear();
  return is_well && interrupted() == 0;
}

bool cluster_worker_give(cluster_worker* worker, headwater_text message) {
  return worker->job.attempt(
      [&] { worker->run.rejects().add_forwarded(headwater::view(message)); });
}

bool cluster_worker_close(cluster_worker* worker, bool has_finished, uint64_t bytes_sent) {
  const std::unique_ptr<cluster_worker> closing(worker);
  return worker->job.attempt([&] {
    if (worker->scheduler == nullptr) return;
    worker->job.status |= worker->run.end(has_finished);
    if (!worker->arguments.stats) return;
    say(fmt::format("worker {} sent {} bytes to others", worker->index, bytes_sent));
  });
}
