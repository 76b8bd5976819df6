#pragma once

#include <exception>
#include <optional>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/query.hpp"
#include "bindings/cli/run/arguments.hpp"
#include "bindings/cli/run/input_scheduler.hpp"
#include "bindings/cli/run/run_sampler.hpp"
#include "bindings/cli/run/stats.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {

// Refuses flags that cannot go together.
void check_usage(const RunArguments& arguments);
// The mode that was asked for, or that follows from the other flags.
std::string provenance(const RunArguments& arguments);

// A query with all that the flags attach to it.
class Run {
 public:
  // Opens the inputs, and writes nothing. With --resume, it goes on from `checkpoint`.
  Run(const RunArguments& arguments, const Query& query, const WorkerRole& role = {},
      std::optional<std::string_view> checkpoint = std::nullopt);

  // Refuses flags that do not fit the query, and opens nothing.
  static void check(const RunArguments& arguments, const Query& query);

  // The server, which may be null, must outlive the run.
  void report_to(MetricsServer* server);
  void open_outputs();
  // In place of `begin` and `end`: a resumed run goes as far as its journal does, and is saved.
  void catch_up();
  // Waits for subscribers, if it was asked to.
  InputScheduler& begin();
  // Keeps the first failure for end().
  void attempt(const std::function<void()>& work);
  // Whatever stopped the run, delivers what it has made. Then throws the first failure, or returns
  // the exit status.
  int end(bool finished);

  headwater::Pipeline& pipeline() { return pipeline_; }
  Delivery& delivery() { return delivery_; }
  Rejects& rejects() { return rejects_; }

 private:
  void open_files(bool rows_were_lost);
  void add_new_partitions();
  headwater::Duration tick();
  void drain(bool finished);
  void report(bool finished);

  const RunArguments& arguments_;
  bool has_rivals_;
  std::uint32_t worker_;
  std::optional<headwater::Duration> stats_period_;
  std::optional<headwater::Feed> feed_;
  headwater::Pipeline pipeline_;
  OutputRoutes routes_;
  Checkpoints checkpoints_;
  Partitions partitions_;
  bool had_finished_ = false;
  Rejects rejects_;
  Delivery delivery_;
  Stats stats_;
  std::optional<RunSampler> sampler_;
  std::optional<InputScheduler> scheduler_;
  std::optional<CancelOnInterrupt> watcher_;
  InputScheduler::Clock::time_point started_;
  InputScheduler::Clock::time_point last_stats_;
  std::exception_ptr failure_;
};

}  // namespace hw::cli
