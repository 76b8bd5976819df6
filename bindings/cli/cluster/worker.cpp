#include <memory>

#include "bindings/cli/cluster/job.hpp"
#include "bindings/cli/run/run.hpp"
#include "capi/host/headwater_host.h"

namespace hw::cli {
namespace {

using namespace std::chrono_literals;

constexpr int kBatchesInTurn = 8;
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
          .memory_limit = all.memory_limit,
          .stats = all.stats,
          .stats_every = all.stats_every};
}

Role role_of(std::uint32_t worker, std::uint32_t workers, bool has_feed) {
  return {worker, workers,
          [=](headwater::Options& options) {
            headwater::check(headwater_host_enlist(options.get(), worker, workers, has_feed));
          },
          [](headwater::Pipeline& pipeline, headwater::Source source) {
            headwater::check(headwater_host_disown(pipeline.get(), source));
          }};
}

}  // namespace
}  // namespace hw::cli

using namespace hw::cli;

struct cluster_worker {
  cluster_worker(cluster_job& whole, std::uint32_t worker, std::uint32_t workers)
      : job(whole),
        index(worker),
        arguments(arguments_of(worker, job.arguments)),
        run(arguments, job.query, role_of(worker, workers, provenance(job.arguments) == "forward")),
        pump(run.begin()) {
    if (worker == 0) return;
    run.rejects().forward_to([this](std::string text) { to_forward.push_back(std::move(text)); },
                             !job.arguments.rejects.empty());
  }

  cluster_turn take_turn(bool may_read) {
    run.delivery().deliver(nullptr);
    int batches = 0;
    while (batches < kBatchesInTurn && interrupted() == 0 && pump.turn(may_read)) ++batches;
    if (interrupted() != 0) return {};
    if (pump.has_ended() && !std::exchange(has_finished, true)) run.pipeline().finish();
    const auto position = pump.position();
    cluster_turn turn{batches > 0, position.has_value(), position.value_or(0)};
    if (batches > 0) return turn;
    turn.wait =
        sooner(pump.tick(), may_read && !has_finished ? kWaitForInput : kLongestWait).count();
    return turn;
  }

  cluster_job& job;
  const std::uint32_t index;
  const RunArguments arguments;
  Run run;
  Pump& pump;
  bool has_finished = false;
  std::vector<std::string> to_forward;
};

cluster_worker* cluster_worker_open(cluster_job* job, uint32_t worker, uint32_t workers) {
  cluster_worker* opened = nullptr;
  job->attempt([&] { opened = new cluster_worker(*job, worker, workers); });
  return opened;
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
    worker->job.status |= worker->run.end(has_finished);
    if (!worker->arguments.stats) return;
    say(fmt::format("worker {} sent {} bytes to others", worker->index, bytes_sent));
  });
}
