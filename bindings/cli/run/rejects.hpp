#pragma once

#include <headwater.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "bindings/cli/base/output.hpp"
#include "bindings/cli/inputs/partition.hpp"

namespace hw::cli {

// Reports the first few rejected rows, writes them all to a file if asked to, and sums them up.
class Rejects {
 public:
  void write_to(const std::string& path, bool append);
  // Leaves it all to another worker's Rejects, which is to be given these messages.
  void forward_to(std::function<void(std::string)> send, bool has_file);
  void add_forwarded(std::string_view message);

  // `current`, which may be null, holds the batch that was pushed last.
  void add(const headwater_rejection& rejection, const Partition* current);
  void flush();
  // `in_all` counts those before a restart too.
  void sum_up(std::uint64_t in_all);
  // Whether a row was rejected and not written anywhere.
  bool lost_any() const { return !file_ && !send_ && (!tallies_.empty() || earlier_ > 0); }

 private:
  struct Tally {
    std::uint64_t count = 0;
    // Of the row that was latest.
    std::int64_t lateness = 0;
    std::string latest;
    std::string moved_by;
  };

  // A rejection in words, with only those that will be needed.
  struct Entry {
    std::string report;
    std::string json;
    std::int64_t lateness = 0;
    std::string id;
    std::string moved_by;
  };

  void record(Tally& tally, Entry entry);

  std::function<void(std::string)> send_;
  bool wants_json_ = false;
  std::uint64_t earlier_ = 0;
  std::string path_;
  std::optional<Output> file_;
  std::map<std::pair<std::string, headwater_reason>, Tally> tallies_;  // by stream and reason
};

}  // namespace hw::cli
