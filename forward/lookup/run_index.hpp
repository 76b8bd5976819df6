#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "forward/journal/directory.hpp"
#include "forward/journal/segment_index.hpp"
#include "forward/wire/event_decoder.hpp"

namespace hw {

// What a journal held of one run at one moment. It never changes, so threads may share it.
struct RunIndex {
  struct IndexedSegment {
    Segment file;
    std::shared_ptr<const SegmentIndex> index;
    std::string damage;  // in it, at its end, or between it and the next
  };

  struct Extent {
    std::uint64_t first;
    std::uint64_t last;
  };

  bool has_ended() const {
    return !segments.empty() && segments.back().index->summary.has_end != 0;
  }
  std::uint64_t result_count() const;
  // Whether retention has taken its start.
  bool is_trimmed() const { return !segments.empty() && segments.front().file.first_sequence > 1; }
  // The last that was written, if it lies near the end. Otherwise kNoTime.
  Time watermark() const;
  // The first, or empty.
  std::string damage() const;

  // The latest of that name, or NULL. A changed query may declare a name again, with other columns
  // or as another kind.
  const Stream* find_stream(std::string_view name) const;
  const Stream* find_stream(std::string_view name, StreamKind kind) const;
  // The indices of the streams of this one's name and kind, its own too, ascending. They share one
  // series of ids.
  std::vector<std::uint32_t> namesakes(std::uint32_t stream) const;
  // The least and greatest number of all the key's spans, in its stream's namesakes too.
  std::optional<Extent> extent(const SegmentIndex::Key& key) const;

  RunId id;
  std::vector<IndexedSegment> segments;  // oldest first
  Streams streams;
};

using RunIndexPtr = std::shared_ptr<const RunIndex>;

// Indexes what is new in a run's segments since `before`, which may be NULL. They should reach
// the run's `sync_mark`.
RunIndexPtr index_run(const std::vector<Segment>& segments, const RunIndex* before,
                      std::uint64_t sync_mark);

}  // namespace hw
