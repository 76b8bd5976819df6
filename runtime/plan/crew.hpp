#pragma once

#include <cstdint>

namespace hw {

// The workers among which a host engine shares a query out, and one pipeline's place among them.
struct Crew {
  static constexpr std::uint32_t kMostWorkers = 4096;

  std::uint32_t worker = 0;  // worker 0 gets every result
  std::uint32_t workers = 1;
  bool has_feed = false;  // on worker 0
};

}  // namespace hw
