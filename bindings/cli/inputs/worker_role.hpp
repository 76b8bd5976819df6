#pragma once

#include <cstdint>
#include <functional>
#include <headwater/pipeline.hpp>

namespace hw::cli {

// A run's place among the workers of a cluster. By default it is alone, and needs neither function.
struct WorkerRole {
  // Partitions are dealt out in the order of the flags.
  bool reads(std::size_t partition) const { return partition % workers == worker; }

  std::uint32_t worker = 0;
  std::uint32_t workers = 1;
  std::function<void(headwater::Options&)> set_topology{};
  std::function<void(headwater::Pipeline&, headwater::Source)> disown{};
};

}  // namespace hw::cli
