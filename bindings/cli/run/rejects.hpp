#pragma once

#include <headwater.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "bindings/cli/base/output.hpp"
#include "bindings/cli/run/partition.hpp"

namespace hw::cli {

// Reports the first few rejected rows, writes them all to a file if asked to, and sums them up.
class Rejects {
 public:
  void write_to(const std::string& path, bool append);

  // `current`, which may be null, holds the batch that was pushed last.
  void add(const headwater_rejection& rejection, const Partition* current);
  void flush();
  // `in_all` counts those before a restart too.
  void sum_up(std::uint64_t in_all);
  // Whether a row was rejected and not written anywhere.
  bool lost_any() const { return !file_ && (!tallies_.empty() || earlier_ > 0); }

 private:
  struct Tally {
    std::uint64_t count = 0;
    // Of the row that was latest.
    std::int64_t lateness = 0;
    std::string latest;
    std::string moved_by;
  };

  std::uint64_t earlier_ = 0;
  std::string path_;
  std::optional<Output> file_;
  std::map<std::pair<std::string, headwater_reason>, Tally> tallies_;  // by stream and reason
};

}  // namespace hw::cli
