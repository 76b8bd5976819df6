#pragma once

#include <cstdint>

namespace hw {

// How many workers of a cluster run a query, and which of them this pipeline is.
struct WorkerTopology {
  static constexpr std::uint32_t kMostWorkers = 4096;

  std::uint32_t worker = 0;  // worker 0 gets every result
  std::uint32_t workers = 1;
  bool has_feed = false;  // whether worker 0 has one
};

}  // namespace hw
