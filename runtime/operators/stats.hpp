#pragma once

#include <array>
#include <span>

#include "runtime/base/time.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/provenance/model/figures.hpp"

namespace hw::engine {

// Counts of rejected rows.
struct ByReason {
  std::uint64_t& operator[](Reason reason) { return counts[static_cast<std::size_t>(reason) - 1]; }
  std::uint64_t operator[](Reason reason) const {
    return counts[static_cast<std::size_t>(reason) - 1];
  }
  bool operator==(const ByReason&) const = default;

  std::array<std::uint64_t, 4> counts{};
};

// The figures of one stream of a pipeline.
struct Stats {
  // Adds the share of another worker, which has the same watermarks.
  void add(const Stats& other);
  bool operator==(const Stats&) const = default;

  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  std::uint64_t rows_rejected = 0;
  ByReason rejected{};
  std::uint64_t bytes_held = 0;
  Time watermark = kNoTime;
  std::optional<std::uint32_t> lagging_partition{};
};

// Both give nothing for a figure that there is not: of one stream, and of all together.
std::optional<std::int64_t> figure_of(const Stream& stream, const Stats& stats, Stat stat);
std::optional<std::int64_t> figure_of(std::span<const Stream> streams, std::span<const Stats> stats,
                                      Stat stat);

}  // namespace hw::engine
