#pragma once

#include "forward/journal/directory.hpp"
#include "forward/wire/event_decoder.hpp"

// No row can be read without its stream, so a segment has copies of the declarations. They are only
// read after damage.
namespace hw {

std::vector<FramePtr> copy_streams(const Streams& streams, const RunId& run);
// It reads the whole segment.
Streams read_stream_copies(const Segment& segment);

// The streams as parts of a snapshot, for a reader that comes to this frame after damage.
std::vector<FramePtr> restate_streams(const Segment& segment, const Frame& next);

}  // namespace hw
