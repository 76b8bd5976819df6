#pragma once

#include <memory>
#include <optional>

#include "forward/wire/wire.hpp"

namespace hw {

// Gives the events of frames as they lie on the wire. A look-up passes over nearly all of them, and
// cannot afford the checks and copies of an EventDecoder. Call it inside reading().
class EventWalker {
 public:
  // An event that has lost some of its fragments is left out.
  void open(const FramePtr& frame);
  std::optional<wire::Event::Reader> next();

  // What the last event points into.
  const std::shared_ptr<const Words>& words() const { return words_; }

 private:
  void add_fragment(wire::Fragment::Reader fragment, bool is_last);

  std::shared_ptr<const Words> words_;
  std::unique_ptr<UntrustedMessage> message_;
  capnp::List<wire::Event>::Reader events_;
  unsigned place_ = 0;
  Words pieces_;
  std::optional<wire::Event::Reader> assembled_;
};

}  // namespace hw
