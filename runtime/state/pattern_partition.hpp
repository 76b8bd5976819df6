#pragma once

#include "runtime/checkpoint/archive.hpp"
#include "runtime/state/numbered_queue.hpp"

namespace hw::engine {

// One key of a MATCH_RECOGNIZE: its rows, and the attempt to find a match that begins at `start`.
// pattern_matcher.hpp explains threads and trails.
struct PatternPartition {
  struct Row {
    Time time;
    Ref ref;
    std::uint32_t place;       // of its cells
    std::uint32_t visits = 0;  // by the threads of all attempts
    std::uint64_t trail = 0;
    bool trail_ends = false;  // the attempt that left it had no thread left soon after
    bool has_failed = false;  // a condition has failed on it, and that was reported
  };

  // Ends the attempt. The next begins at that row.
  void restart_at(std::int64_t row) {
    start = next = matched_end = row;
    threads.clear();
  }

  void save(Saver& saver, bool has_refs) const;
  // Its rows get the places from `next_place` on. The caller must check the threads.
  void load(Loader& loader, std::uint32_t& next_place);

  NumberedQueue<Row> rows;  // from `start` on, and before it those that PREV may read
  std::int64_t start = 0;
  std::int64_t next = 0;         // the first row that the attempt has not read
  std::int64_t matched_end = 0;  // of its best match so far, if that is after `start`
  Buffer<std::int64_t> threads;

  // Where the failed attempt that came furthest stood when it was given up.
  std::int64_t failed_next = 0;
  Buffer<std::int64_t> failed_threads;
};

}  // namespace hw::engine
