#include "forward/wire/event_decoder.hpp"

#include "forward/wire/event_parts.hpp"

namespace hw {

// A frame, or an event that was put together from fragments.
struct EventDecoder::Message {
  explicit Message(std::shared_ptr<const Words> shared)
      : words(std::move(shared)), reader(*words) {}

  std::shared_ptr<const Words> words;
  UntrustedMessage reader;
  capnp::List<wire::Event>::Reader events;
  wire::Event::Reader event;
  unsigned count = 0;
  unsigned place = 0;
  bool is_end = false;
};

void EventDecoder::Delete::operator()(Message* message) const noexcept { delete message; }

EventDecoder::EventDecoder() = default;
EventDecoder::~EventDecoder() = default;

void EventDecoder::open(const FramePtr& frame) {
  message_.reset();
  Words pieces = std::move(pieces_);
  reading("a frame", [&] {
    message_.reset(new Message({frame, &frame->words}));
    const auto root = message_->reader.getRoot<wire::Frame>();
    if (root.isEvents()) {
      message_->events = root.getEvents();
      message_->count = message_->events.size();
      message_->is_end = frame->is_end;
    }
    if (!root.isFragment()) return;

    const auto fragment = root.getFragment();
    if (!frame->continues_event) pieces.clear();
    if (fragment.getOffset() != pieces.size() * sizeof(capnp::word)) {
      fail(Code::corrupt, "a fragment does not follow on from the one before");
    }
    const auto bytes = fragment.getBytes();
    std::memcpy(pieces.extend(bytes.size() / sizeof(capnp::word)), bytes.begin(), bytes.size());
    if (frame->pieces_to_come > 0) {
      pieces_ = std::move(pieces);
      return;
    }
    message_.reset(new Message(std::make_shared<const Words>(std::move(pieces))));
    message_->event = message_->reader.getRoot<wire::Event>();
    message_->count = 1;
  });
}

const Event* EventDecoder::next() {
  event_.inputs.reset();
  return reading("an event", [&]() -> const Event* {
    while (message_ && message_->place < message_->count) {
      const unsigned place = message_->place++;
      if (message_->events.size() != 0) message_->event = message_->events[place];
      if (read_event()) return &event_;
    }
    message_.reset();
    return nullptr;
  });
}

bool EventDecoder::read_event() {
  const wire::Event::Reader& from = message_->event;
  switch (from.which()) {
    case wire::Event::RESULT:
      event_.kind = Event::Kind::result;
      return true;
    case wire::Event::INPUTS:
      event_.kind = Event::Kind::inputs;
      event_.inputs = read_inputs(from.getInputs(), streams_, message_->words);
      return true;
    case wire::Event::EXPIRED:
      event_.kind = Event::Kind::expired;
      read_ids(from.getExpired(), streams_, kMaxEventIds, event_.expired);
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
    case wire::Event::CALLS:
      event_.kind = Event::Kind::calls;
      event_.message = view_of(from.getCalls());
      return true;
    case wire::Event::END:
      if (!message_->is_end) fail(Code::corrupt, "`end` is not alone in a frame");
      event_.kind = Event::Kind::end;
      return true;
  }
  return false;
}

void EventDecoder::read_result(Trace& trace, std::size_t most_inputs) {
  reading("a result",
          [&] { read_trace(message_->event.getResult(), streams_, most_inputs, trace); });
}

}  // namespace hw
