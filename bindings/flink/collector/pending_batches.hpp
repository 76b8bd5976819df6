#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "bindings/flink/collector/report_log.hpp"
#include "runtime/base/words.hpp"

namespace hw::flink {

// The batches of each writer that wait for a Flink checkpoint to complete.
class PendingBatches {
 public:
  struct Commit {
    std::uint64_t writer = 0;
    std::uint64_t through = 0;
    std::uint64_t confirmed = 0;
    bool is_last = false;
  };
  struct Committed {
    std::vector<ReportLog::Position> batches;  // in order
    bool are_some_missing = false;
  };

  // `now` is in seconds.
  void add(std::uint64_t writer, std::uint64_t number, ReportLog::Position where, std::int64_t now);
  Committed commit(const Commit& commit, std::int64_t now);

  // For a job that has ended, whose writers that are still waiting had all failed.
  void drop_batches();

  // The log's files in which batches wait.
  std::set<std::uint64_t> files() const;

  void save(WordWriter& words) const;
  void load(WordReader& words);

 private:
  struct Writer {
    std::uint64_t committed = 0;
    bool is_closed = false;
    std::int64_t last_heard = 0;
    std::map<std::uint64_t, ReportLog::Position> batches;
  };

  void forget_old_writers(std::int64_t now);

  std::map<std::uint64_t, Writer> writers_;
  // Commits have come since then without a long pause, and the last came at `last_commit_`.
  std::int64_t committing_since_ = 0;
  std::int64_t last_commit_ = 0;
};

}  // namespace hw::flink
