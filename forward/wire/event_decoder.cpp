#include "forward/wire/event_decoder.hpp"

#include "forward/wire/event_parts.hpp"

namespace hw {

struct EventDecoder::Position {
  EventWalker walker;
  std::optional<WireEvent> event;
  bool is_end = false;
};

EventDecoder::EventDecoder() : at_(std::make_unique<Position>()) {}
EventDecoder::~EventDecoder() = default;

void EventDecoder::open(const FramePtr& frame) {
  at_->is_end = frame->is_end;
  if (reading("a frame", [&] { return at_->walker.open(frame); })) return;
  fail(Code::corrupt, "a fragment does not follow on from the one before");
}

const Event* EventDecoder::next() {
  event_.inputs.reset();
  return reading("an event", [&]() -> const Event* {
    while ((at_->event = at_->walker.next())) {
      if (read_event()) return &event_;
    }
    return nullptr;
  });
}

bool EventDecoder::read_event() {
  const wire::Event::Reader& from = at_->event->plain;
  switch (at_->event->kind) {
    case wire::Event::RESULT:
    case wire::Event::PACKED_RESULTS:
      event_.kind = Event::Kind::result;
      return true;
    case wire::Event::INPUTS:
    case wire::Event::PACKED_INPUTS:
      event_.kind = Event::Kind::inputs;
      event_.inputs = read_inputs(*at_->event, streams_);
      return true;
    case wire::Event::EXPIRED:
    case wire::Event::PACKED_EXPIRED:
      event_.kind = Event::Kind::expired;
      read_expired(*at_->event, streams_, event_.expired);
      return true;
    case wire::Event::WATERMARK:
      event_.kind = Event::Kind::watermark;
      event_.time = from.getWatermark();
      return true;
    case wire::Event::REJECTED: {
      const auto rejected = from.getRejected();
      event_.kind = Event::Kind::rejected;
      event_.stream = declared(streams_, rejected.getStream()).get();
      event_.reason = static_cast<Reason>(rejected.getReason());
      event_.count = rejected.getCount();
      return true;
    }
    case wire::Event::STREAM: {
      Stream stream = read_stream(from.getStream());
      if (stream.index >= streams_.size()) streams_.resize(stream.index + 1);
      auto& known = streams_[stream.index];
      if (known && *known == stream) return false;
      if (known) fail(Code::corrupt, "stream {} is declared in two ways", known->name);
      known = std::make_shared<const Stream>(std::move(stream));
      event_.kind = Event::Kind::stream;
      event_.stream = known.get();
      return true;
    }
    case wire::Event::MISSING: {
      const auto missing = from.getMissing();
      event_.kind = Event::Kind::missing;
      event_.stream = declared(streams_, missing.getStream()).get();
      event_.partition = missing.getPartition();
      event_.time = missing.getFrom();
      event_.end_time = missing.getTo();
      return true;
    }
    case wire::Event::PREDECESSOR: {
      const auto run = RunId::from_bytes(view_of(from.getPredecessor()));
      if (!run) fail(Code::corrupt, "a predecessor's id is not 16 bytes");
      event_.kind = Event::Kind::predecessor;
      event_.run = *run;
      return true;
    }
    case wire::Event::CHANGED: {
      const auto changed = from.getChanged();
      event_.kind = Event::Kind::changed;
      event_.message = view_of(changed.getSql());
      event_.time = changed.getWatermark();
      return true;
    }
    case wire::Event::CALLS:
      event_.kind = Event::Kind::calls;
      event_.message = view_of(from.getCalls());
      return true;
    case wire::Event::END:
      if (!at_->is_end) fail(Code::corrupt, "`end` is not alone in a frame");
      event_.kind = Event::Kind::end;
      return true;
  }
  return false;
}

void EventDecoder::read_results(ResultBatch& into, std::size_t most_inputs) const {
  reading("a result",
          [&] { hw::read_results(*at_->event, streams_, most_inputs, Detail::ancestry, into); });
}

ResultSummary EventDecoder::summarize_results() const {
  return reading("a result", [&] { return summary_of(*at_->event); });
}

}  // namespace hw
