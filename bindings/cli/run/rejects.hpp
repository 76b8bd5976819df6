#pragma once

#include <cstdint>
#include <functional>
#include <headwater/pipeline.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/run/rejects_file.hpp"

namespace hw::cli {

// Reports the first few rejected rows, writes them all to a file if asked to, and sums them up.
class Rejects {
 public:
  // The file is yet to be started or resumed.
  void write_to(const std::string& path, bool syncs_each_flush);
  RejectsFile* file() { return file_ ? &*file_ : nullptr; }
  // Leaves it all to another worker's Rejects, which is to be given these messages.
  void forward_to(std::function<void(std::string)> send, bool has_file);
  void add_forwarded(std::string_view message);

  // `current`, which may be null, holds the batch that was pushed last.
  void pull(headwater::Pipeline& pipeline, const Partition* current);
  void flush();
  // `in_all` counts those before a restart too.
  void sum_up(std::uint64_t in_all);
  // Whether a row was rejected and not written anywhere.
  bool lost_any() const { return !file_ && !send_ && (!tallies_.empty() || earlier_ > 0); }

 private:
  // Rows that were late, one after another, because of the same row.
  struct Streak {
    std::string moved_by;
    std::uint64_t count = 0;
    std::int64_t lateness = 0;
  };

  struct Tally {
    std::uint64_t count = 0;
    // Of the row that was latest.
    std::int64_t lateness = 0;
    std::string latest;
    std::string moved_by;
    // The row that made the most of them late, and the one that is doing so now.
    Streak longest;
    Streak current;
  };

  // A rejection in words, with only those that will be needed.
  struct Entry {
    std::string report;
    std::string json;
    bool may_be_repeated = true;
    std::int64_t lateness = 0;
    std::string id;
    std::string moved_by;
  };

  void add(const headwater::Pipeline& pipeline, const headwater_rejection& rejection,
           const Partition* current, const std::function<const headwater_row*()>& find_row);
  // The columns that are not generated, which are those that a batch has.
  std::span<const headwater_field> given_fields(const headwater::Pipeline& pipeline,
                                                const headwater_stream& table);
  static std::string advice_on(const Tally& tally);
  void record(Tally& tally, Entry entry);

  std::function<void(std::string)> send_;
  bool wants_json_ = false;
  std::uint64_t earlier_ = 0;
  std::optional<RejectsFile> file_;
  std::map<const headwater_stream*, std::vector<headwater_field>> given_fields_;
  // While a resumed pipeline replays, a malformed row is rejected long after its batch has gone.
  // These are the members that say where such rows came from, by table, partition and number.
  std::map<std::tuple<std::string, std::uint32_t, std::uint64_t>, std::string> replayed_sources_;
  std::map<std::pair<std::string, headwater_reason>, Tally> tallies_;  // by stream and reason
};

// Counts those before a restart too.
std::uint64_t count_rejections(const headwater::Pipeline& pipeline);

}  // namespace hw::cli
