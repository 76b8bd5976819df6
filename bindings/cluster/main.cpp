#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "bindings/cli/base/exit_status.hpp"
#include "bindings/cli/base/heap.hpp"
#include "bindings/cli/flags.hpp"
#include "bindings/cli/run/run.hpp"
#include "bindings/cluster/hosts.hpp"
#include "bindings/cluster/job.hpp"

namespace hw::cli {
namespace {

std::uint64_t fingerprint(const cluster_job& job, const cluster_layout& layout) {
  const RunArguments& run = job.arguments;
  const InputFlags& inputs = run.inputs;
  const std::string agreed = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", headwater_version(), layout.host_count, layout.workers,
      provenance(run), run.rejects.empty(), fmt::join(inputs.inputs, " "),
      fmt::join(inputs.sorted_tables, " "), describe(inputs.files), inputs.topics.stop_at_end,
      fmt::join(inputs.topics.start_at, " "), inputs.topics.stop_at, job.query.sql);
  return XXH3_64bits(agreed.data(), agreed.size());
}

int run_cluster(const ClusterArguments& arguments) {
  if (arguments.run.inputs.keep_open) {
    refuse("a cluster has no checkpoints, so --keep-open needs `headwater run`");
  }
  if (!arguments.run.outlets.journal.record.empty()) {
    refuse("a cluster's workers take rows in no fixed order, so --record needs `headwater run`");
  }
  check_usage(arguments.run);
  if (arguments.run.restart.resume || arguments.run.restart.every != "off" ||
      !arguments.run.inputs.topics.group.empty()) {
    refuse(
        "a cluster has no checkpoints, so --resume, --checkpoint-every and --group need `headwater "
        "run`");
  }
  std::vector<std::string> hosts;
  if (!arguments.hosts.empty()) hosts = read_hosts(arguments.hosts);
  if (!hosts.empty() && arguments.process >= hosts.size()) {
    refuse("--process {}: those of {} are 0 to {}", arguments.process, arguments.hosts,
           hosts.size() - 1);
  }
  refuse_to_overwrite(arguments.run.rejects, arguments.hosts);
  if (arguments.run.memory_limit == 0) tune_heap();
  RunArguments run = arguments.run;
  // The workers are a cluster's threads, and each reads for itself unless it is given more.
  run.inputs.threads = std::max<std::size_t>(run.inputs.threads, 1);
  static cluster_job job{run, read_query(run.query, run.dialect),
                         MetricsServer::start(run.metrics, arguments.workers)};
  // Mistakes are found now, not once the other processes have come.
  Partitions::check(open_query(job.query), arguments.run.inputs);

  std::vector<headwater_text> texts(hosts.size());
  std::ranges::transform(hosts, texts.begin(), headwater::text);
  cluster_layout layout{texts.data(), texts.size(), arguments.process, arguments.workers};
  layout.fingerprint = fingerprint(job, layout);
  cluster_execute(&job, &layout);
  const std::lock_guard lock(job.mutex);
  if (job.failure) std::rethrow_exception(job.failure);
  return job.status;
}

}  // namespace
}  // namespace hw::cli

void cluster_fail(cluster_job* job, headwater_text message) {
  job->attempt([&] { hw::cli::fail("{}", headwater::view(message)); });
}

int main(int argc, char** argv) {
  using namespace hw::cli;
  const int status = exit_status_of([&] { return dispatch_cluster(argc, argv, run_cluster); });
  std::cout.flush();
  // Without destructors, as a worker that is stuck may still be using what they would free.
  std::_Exit(status);
}
