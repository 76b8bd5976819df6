#pragma once

#include <functional>
#include <optional>

#include "runtime/operators/probe.hpp"
#include "runtime/operators/stats.hpp"
#include "runtime/operators/tick_clock.hpp"
#include "runtime/operators/worker_topology.hpp"
#include "runtime/provenance/columnar/ancestor_walk.hpp"
#include "runtime/provenance/model/mode.hpp"
#include "runtime/results/outbox.hpp"
#include "runtime/results/reporter.hpp"

namespace hw::engine {

struct Settings {
  Mode mode = Mode::backward;
  std::size_t memory_limit = 0;  // 0 for none
  bool keep_results = true;
  bool keep_rejections = true;
  bool has_user_functions = false;
  std::optional<WorkerTopology> topology{};

  // The limit that unpulled results count against.
  std::size_t pull_limit() const { return keep_results ? memory_limit : 0; }

  // How much dead state may be kept for reuse, outside the limit.
  std::size_t spare_bytes() const {
    constexpr std::size_t kMost = std::size_t{16} << 20;
    return memory_limit == 0 ? kMost : std::min(kMost, memory_limit / 16);
  }
};

// What the operators of one pipeline share.
struct Context {
  Context(const Settings& chosen, std::span<const Stream> all)
      : settings(chosen),
        streams(all),
        ancestry(chosen.mode != Mode::off, chosen.spare_bytes()),
        outbox(ancestry),
        results(all.size()),
        rejected(all.size()),
        rejected_by_reason(all.size()) {
    if (chosen.topology && chosen.topology->workers > 1) {
      ancestry.expect_copies(chosen.topology->worker);
    }
  }

  void reject(Rejection rejection) {
    ++rejected[rejection.stream->index];
    ++rejected_by_reason[rejection.stream->index][rejection.reason];
    if (probe != nullptr) probe->on_rejection(rejection);
    if (reporter) {
      reporter->count_rejections(*rejection.stream, rejection.reason, 1);
    } else if (settings.topology && settings.topology->has_feed) {
      ++untold_rejections[{rejection.stream->index, rejection.reason}];
    }
    if (!settings.keep_rejections) return;
    count_made(1 + rejection.inputs.size());
    outbox.add(std::move(rejection));
  }

  // For work that can make any number of rows from a few, so that memory is watched within a call.
  void count_made(std::size_t rows) {
    unchecked_rows += rows;
    if (!check_memory || unchecked_rows < kBatchRows) return;
    unchecked_rows = 0;
    check_memory(0);
  }

  // Whether windows and joins should wait until results have been pulled.
  bool is_congested() const {
    return pull_limit != 0 && !drops_results && outbox.waiting_weight() > pull_limit / 8;
  }
  // Whether this call alone has made so many results that work should stop wherever it is.
  bool must_pause() const {
    return is_congested() && !replays_version_1 &&
           outbox.waiting_weight() > weight_before_call + pull_limit / 32;
  }

  // Workers get their rows in no fixed order, so ticks would gain them nothing.
  bool merges_by_tick() const { return has_merges && !replays_version_1 && !settings.topology; }

  const Settings settings;
  const std::span<const Stream> streams;
  Ancestry ancestry;
  AncestorWalk walk{ancestry};
  Outbox outbox;
  std::optional<Reporter> reporter;
  Probe* probe = nullptr;
  std::vector<std::uint64_t> results;  // counts, by stream
  std::vector<std::uint64_t> rejected;
  std::vector<ByReason> rejected_by_reason;  // a checkpoint has only the reporter's
  // Of a worker whose feed is on another.
  std::map<std::pair<std::uint32_t, Reason>, std::uint64_t> untold_rejections;

  TickClock ticks;
  bool has_merges = false;
  bool has_stalled = false;  // whether an operator has, so far in this advance

  // Set if there is a limit. Its argument is the bytes in use beside what the query holds.
  std::function<void(std::size_t)> check_memory;
  std::size_t unchecked_rows = 0;
  std::size_t weight_before_call = 0;              // of the outbox
  std::size_t pull_limit = settings.pull_limit();  // while replaying a run, it is that run's

  bool is_replaying = false;
  bool drops_results = false;  // while replaying a run some of whose rows are lost
  // While replaying a run whose checkpoint has version 1. Its results must get the numbers that
  // they had, so joins and unions take batches as they come, and nothing pauses inside a window.
  bool replays_version_1 = false;
};

}  // namespace hw::engine
