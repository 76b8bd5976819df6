#pragma once

#include <deque>
#include <headwater/pipeline.hpp>

#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/metrics/metrics_server.hpp"
#include "bindings/cli/restart/checkpoints.hpp"

namespace hw::cli {

// Samples a run for --metrics, on the run's own thread. All its arguments must outlive it.
class RunSampler {
 public:
  // `has_rivals` if there are other workers. `feed` may be null.
  RunSampler(MetricsServer& server, std::uint32_t worker, bool has_rivals,
             const headwater::Pipeline& pipeline, const headwater::Feed* feed,
             const std::deque<Partition>& partitions, const Checkpoints& checkpoints);
  RunSampler(const RunSampler&) = delete;
  ~RunSampler();

  // Returns the time until it should next be called.
  headwater::Duration tick();
  // Comes before a wait that may rightly take any time.
  void before_waiting(std::string activity);

 private:
  using Clock = Sample::Clock;

  Sample take() const;

  MetricsServer& server_;
  const std::uint32_t worker_;
  const headwater::Pipeline& pipeline_;
  const bool has_feed_;
  const std::deque<Partition>& partitions_;
  const Checkpoints& checkpoints_;
  Clock::time_point not_before_;
};

}  // namespace hw::cli
