#pragma once

#include <cstdint>

#include "runtime/base/time.hpp"

namespace hw {

// How many workers of a cluster run a query, and which of them this pipeline is.
struct WorkerTopology {
  static constexpr std::uint32_t kMostWorkers = 4096;

  std::uint32_t worker = 0;  // worker 0 gets every result
  std::uint32_t workers = 1;
  bool has_feed = false;  // whether worker 0 has one
};

// What holds for all that is still to come over a channel between the stages of a cluster.
struct Progress {
  Time watermark = kNoTime;  // no row has an earlier time
  Time horizon = kNoTime;    // no row has an earlier input, but for those of lookup tables

  bool operator==(const Progress&) const = default;
};

}  // namespace hw
