#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <headwater/pipeline.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bindings/cli/base/feed_flags.hpp"
#include "bindings/cli/restart/output_file.hpp"
#include "bindings/cli/restart/positions.hpp"

namespace hw::cli {

struct RestartFlags {
  std::string every = "10s";  // or "off"
  bool resume = false;
  bool changed = false;  // the query or a lookup file may differ from the checkpoint's
  bool start_empty = false;
};

inline std::string checkpoint_path(const std::string& journal) { return journal + "/checkpoint"; }
// Nothing if the journal has none.
std::optional<std::string> read_checkpoint(const std::string& journal);

// Keeps a run's latest checkpoint in its journal's directory, and takes a run up from there.
class Checkpoints {
 public:
  // If asked to resume, it restores the pipeline, which must be new, from `checkpoint`: the
  // journal's, or one that the caller will store there. Without a journal it never does anything.
  Checkpoints(headwater::Pipeline& pipeline, const JournalFlags& journal, const RestartFlags& flags,
              std::optional<std::string_view> checkpoint);

  bool is_resumed() const { return restored_.has_value(); }
  const std::vector<KnownPartition>& restored_partitions() const { return restored_partitions_; }
  std::span<const OutputMark> restored_outputs() const { return restored_outputs_; }
  // Whether the journal is told which results have been pulled.
  bool logs_pulls() const { return period_ || is_resumed(); }

  // These come in this order, the first before the journal is attached and the others after.
  void set_inputs(std::deque<Partition>& partitions, const FileFlags& flags);
  bool skip_lost_rows();  // returns whether any input has lost some
  // `sync_outputs` puts the files that the run writes on disk, and says how far they go.
  void begin(std::function<std::vector<OutputMark>()> sync_outputs);

  // Saves if it is time to, and returns the time until it next is, or kForever.
  headwater::Duration tick();
  void save();
  // When the latest was made, here or before a restart.
  std::optional<std::chrono::steady_clock::time_point> made_at() const { return made_at_; }
  // The run has stopped or finished.
  void end();

 private:
  using Clock = std::chrono::steady_clock;

  std::string path() const { return checkpoint_path(directory_); }
  std::size_t count_ended() const;
  std::string newest_segment() const;
  void store(std::string_view bytes);

  headwater::Pipeline& pipeline_;
  std::string directory_;
  bool has_retention_;
  bool allows_other_lookups_;
  std::optional<headwater::Duration> period_;
  std::optional<std::string> restored_;  // the positions
  std::vector<KnownPartition> restored_partitions_;
  std::vector<OutputMark> restored_outputs_;
  std::function<std::vector<OutputMark>()> sync_outputs_;
  std::deque<Partition>* partitions_ = nullptr;
  std::optional<Positions> positions_;

  std::optional<Clock::time_point> made_at_;
  Clock::time_point saved_at_;
  Clock::time_point not_before_;
  std::string segment_when_saved_;
  std::size_t ended_when_saved_ = 0;
  std::uint64_t stored_hash_ = 0;
};

}  // namespace hw::cli
