#include "forward/live/live_graph.hpp"

#include "forward/wire/frame_writer.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr std::size_t kRestartsKept = 256;

}  // namespace

void LiveGraph::apply(const FramePtr& frame) {
  if (frame->is_packed_fragment) return;
  open(frame);
  while (const Event* event = decoder_.next()) {
    if (apply(*event)) continue;
    fail(Code::corrupt, "frame {} announces an input that is live, or expires one that is not",
         frame->sequence);
  }
}

void LiveGraph::open(const FramePtr& frame) {
  if (inputs_.sweep()) compact();
  decoder_.open(frame);
}

bool LiveGraph::apply(const Event& event) {
  if (event.kind == Event::Kind::inputs) return inputs_.add(event.inputs);
  if (event.kind == Event::Kind::expired) return inputs_.remove(event.expired);
  if (event.kind == Event::Kind::watermark) watermark_ = event.time;
  if (event.kind == Event::Kind::rejected) {
    rejections_[{event.stream->index, event.reason}] = event.count;
  }
  if (event.kind == Event::Kind::missing || event.kind == Event::Kind::predecessor ||
      event.kind == Event::Kind::changed) {
    note_restart(event);
  }
  return true;
}

void LiveGraph::note_restart(const Event& event) {
  const bool is_missing = event.kind == Event::Kind::missing;
  std::erase_if(restarts_, [&](const Event& old) {
    return old.kind == event.kind &&
           (!is_missing || (old.stream == event.stream && old.partition == event.partition &&
                            old.time == event.time));
  });
  if (restarts_.size() == kRestartsKept) restarts_.erase(restarts_.begin());
  restarts_.push_back(event);
  // The decoder leaves an earlier event's text there, which may be a whole query.
  if (event.kind != Event::Kind::changed) std::string().swap(restarts_.back().message);
}

std::vector<FramePtr> LiveGraph::snapshot(const RunId& run, std::uint64_t sequence) const {
  std::vector<FramePtr> frames;
  write_snapshot(run, sequence, [&](FramePtr frame) { frames.push_back(std::move(frame)); });
  return frames;
}

void LiveGraph::write_snapshot(const RunId& run, std::uint64_t sequence, FrameSink sink) const {
  FrameWriter writer(run, std::move(sink), sequence, FrameWriter::Kind::snapshot);
  for (const auto& stream : streams()) {
    if (stream) writer.on_stream(*stream);
  }
  // In a part of their own, so that damage to them takes nothing else.
  writer.flush();
  inputs_.restate(writer);
  for (const auto& [key, count] : rejections_) {
    writer.on_rejected(*streams()[key.first], key.second, count);
  }
  for (const Event& event : restarts_) {
    if (event.kind == Event::Kind::missing) {
      writer.on_missing(*event.stream, event.partition, event.time, event.end_time);
    } else if (event.kind == Event::Kind::changed) {
      writer.on_changed(event.message, event.time);
    } else {
      writer.on_predecessor(event.run);
    }
  }
  if (watermark_ != kNoTime) writer.on_watermark(watermark_);
  writer.finish_snapshot();
}

// A snapshot holds the live rows and nothing else, so reading one back lets go of all the rest.
void LiveGraph::compact() {
  EventDecoder decoder;
  LiveInputs packed;
  write_snapshot({}, 1, [&](const FramePtr& frame) {
    decoder.open(frame);
    while (const Event* event = decoder.next()) {
      if (event->kind == Event::Kind::inputs) packed.add(event->inputs);
    }
  });
  packed.mark_swept();
  inputs_ = std::move(packed);
}

}  // namespace hw
