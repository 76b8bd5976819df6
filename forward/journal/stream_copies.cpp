#include "forward/journal/stream_copies.hpp"

#include "forward/journal/segment_reader.hpp"
#include "forward/wire/frame_writer.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

void declare(const Streams& streams, FrameWriter& writer) {
  for (const auto& stream : streams) {
    if (stream) writer.on_stream(*stream);
  }
}

}  // namespace

std::vector<FramePtr> copy_streams(const Streams& streams, const RunId& run) {
  std::vector<FramePtr> frames;
  FrameWriter writer(run, [&](FramePtr frame) { frames.push_back(std::move(frame)); });
  declare(streams, writer);
  writer.flush();
  return frames;
}

Streams read_stream_copies(const Segment& segment) {
  EventDecoder decoder;
  auto reader = SegmentReader::open(segment);
  while (const FramePtr copy = reader ? reader->next_stream_copy() : nullptr) {
    try {
      for (decoder.open(copy); decoder.next() != nullptr;) {
      }
    } catch (const Error& error) {
      if (error.code() != Code::corrupt) throw;
    }
  }
  return decoder.streams();
}

std::vector<FramePtr> restate_streams(const Segment& segment, const Frame& next) {
  std::vector<FramePtr> frames;
  const Streams streams = read_stream_copies(segment);
  if (streams.empty()) return frames;
  FrameWriter writer(
      segment.run, [&](FramePtr frame) { frames.push_back(std::move(frame)); }, next.sequence,
      FrameWriter::Kind::partial_snapshot);
  declare(streams, writer);
  if (next.is_snapshot) {
    writer.flush();
  } else {
    writer.finish_snapshot();
  }
  return frames;
}

}  // namespace hw
