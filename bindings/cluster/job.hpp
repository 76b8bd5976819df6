#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/metrics/metrics_server.hpp"
#include "bindings/cluster/cluster.h"

struct cluster_job {
  template <class Work>
  bool attempt(Work work) noexcept {
    try {
      work();
      return true;
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      return false;
    }
  }

  const hw::cli::RunArguments arguments;
  const hw::cli::Query query;
  const std::unique_ptr<hw::cli::MetricsServer> metrics;  // may be null
  std::atomic<int> status = 0;
  std::mutex mutex{};
  std::exception_ptr failure{};
};
