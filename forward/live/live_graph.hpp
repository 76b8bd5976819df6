#pragma once

#include <map>
#include <utility>
#include <vector>

#include "forward/live/live_inputs.hpp"
#include "forward/wire/event_decoder.hpp"

namespace hw {

// What a run's frames add up to at some point: all that a snapshot there must say.
class LiveGraph {
 public:
  using Rejections = std::map<std::pair<std::uint32_t, Reason>, std::uint64_t>;

  // Takes in a frame, which must be the run's next or a part of a first snapshot.
  void apply(const FramePtr& frame);

  // Or event by event: open a frame, and apply each event that the decoder gives. False means that
  // an input was announced twice, or expired without being live.
  void open(const FramePtr& frame);
  bool apply(const Event& event);
  EventDecoder& decoder() { return decoder_; }

  void forget_inputs() { inputs_ = {}; }

  const Streams& streams() const { return decoder_.streams(); }
  const LiveInputs& inputs() const { return inputs_; }
  const Rejections& rejections() const { return rejections_; }
  Time watermark() const { return watermark_; }
  // The `predecessor` event, the last `changed` one and the latest `missing` ones.
  const std::vector<Event>& restarts() const { return restarts_; }

  // The snapshot that stands before frame `sequence`, which must not continue an event.
  std::vector<FramePtr> snapshot(const RunId& run, std::uint64_t sequence) const;

 private:
  void write_snapshot(const RunId& run, std::uint64_t sequence, FrameSink sink) const;
  void compact();
  void note_restart(const Event& event);

  EventDecoder decoder_;
  LiveInputs inputs_;
  Rejections rejections_;
  std::vector<Event> restarts_;
  Time watermark_ = kNoTime;
};

}  // namespace hw
