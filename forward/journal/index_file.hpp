#pragma once

#include <optional>

#include "forward/journal/directory.hpp"
#include "forward/journal/segment_index.hpp"

// The copy of an index that lies beside its segment. It only ever saves time, so nothing here fails
// for a reason of the disk's.
namespace hw {

// Nothing if it is missing, damaged, of another version, or not of what the segment now holds.
std::optional<SegmentIndex> load_index(const Segment& segment);
// If the saved index says that the run ended in this segment, whatever the segment now holds: the
// number after that of its last frame. Otherwise 0.
std::uint64_t indexed_end(const Segment& segment);
// The index of a damaged segment is not kept, since a sound copy may take the segment's place.
void save_index(const Segment& segment, const SegmentIndex& index);
void remove_index(const Segment& segment);

}  // namespace hw
