#pragma once

#include <memory>
#include <optional>

#include "forward/wire/wire.hpp"

namespace hw {

// An event as it lies on the wire.
struct WireEvent {
  bool is_inputs() const {
    return kind == wire::Event::INPUTS || kind == wire::Event::PACKED_INPUTS;
  }
  bool is_results() const {
    return kind == wire::Event::RESULT || kind == wire::Event::PACKED_RESULTS;
  }
  bool is_expired() const {
    return kind == wire::Event::EXPIRED || kind == wire::Event::PACKED_EXPIRED;
  }

  wire::Event::Which kind;
  wire::Event::Reader plain;                 // unless it is packed
  std::optional<std::string_view> packed{};  // its bytes, if it is
};

// Gives the events of frames unchecked, and joins fragments. A look-up passes over nearly all of
// them, and cannot afford the checks and copies of an EventDecoder. Call it inside reading().
class EventWalker {
 public:
  // False for a fragment that does not follow on from the one before. Its event is left out.
  bool open(const FramePtr& frame);
  // It borrows from the walker until the next frame is opened.
  std::optional<WireEvent> next();

 private:
  bool add_fragment(wire::Fragment::Reader fragment);

  FramePtr frame_;
  std::unique_ptr<UntrustedMessage> message_;
  capnp::List<wire::Event>::Reader events_;
  unsigned position_ = 0;

  Words pieces_;
  std::uint16_t pieces_version_ = 0;
  std::optional<WireEvent> joined_;
};

}  // namespace hw
