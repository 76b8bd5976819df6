#pragma once

#include <optional>
#include <string>
#include <vector>

#include "forward/live/live_graph.hpp"
#include "runtime/provenance/model/resumable.hpp"

namespace hw {

// Where a run's journal stops, for a writer that is to go on with it.
struct Resumption {
  JournalTail journal_tail;
  std::uint64_t next_sequence = 1;
  // What a reader that knows nothing needs there: a snapshot, or the end. Empty before frame 1.
  std::vector<FramePtr> opening_frames;
  std::string notice;  // of a torn tail, or of damage before the position
};

// Reads what follows `position`, and changes nothing. Throws if any of it is gone or damaged, or if
// a later run has taken over.
Resumption read_resumption(const std::string& directory, const FeedPosition& position);

// The last run that has a frame.
std::optional<RunId> latest_run(const std::string& directory);

}  // namespace hw
