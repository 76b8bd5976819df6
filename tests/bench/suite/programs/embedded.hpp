// The parts of `embedded`, which uses the library as a program of yours would.

#pragma once

#include <cstdint>
#include <headwater.hpp>
#include <string_view>
#include <vector>

#include "tests/bench/suite/programs/simulation.hpp"

namespace hw::bench {

inline constexpr std::int64_t kSecond = 1'000'000;

// A simulated stream, whole in memory, as columns.
class Table {
 public:
  explicit Table(const Simulation& simulation);

  std::size_t size() const { return columns_[0].size(); }
  std::int64_t time(std::size_t row) const { return columns_[time_column_][row]; }
  // Borrowed until the next slice.
  headwater_batch slice(std::size_t first, std::size_t count);

 private:
  std::vector<std::vector<std::int64_t>> columns_;
  std::vector<headwater_column> slice_;
  std::size_t time_column_ = 0;
};

// A line of /proc/self/status, such as "VmRSS:", in bytes.
std::int64_t memory_status(std::string_view label);

inline headwater::Source open_table(headwater::Pipeline& pipeline) {
  return pipeline.open_source(pipeline.streams().front().name());
}

// Each prints its figures as JSON. embedded.cpp lists their arguments.
void probe_idle(Arguments arguments);
void probe_latency(Arguments arguments);
void probe_expiry(Arguments arguments);
void probe_sizes(Arguments arguments);

}  // namespace hw::bench
