#include "forward/wire/event_walker.hpp"

namespace hw {

void EventWalker::open(const FramePtr& frame) {
  events_ = {};
  place_ = 0;
  assembled_.reset();
  if (!frame->continues_event) pieces_ = {};
  words_ = {frame, &frame->words};
  message_ = std::make_unique<UntrustedMessage>(*words_);
  const auto root = message_->getRoot<wire::Frame>();
  if (root.isEvents()) events_ = root.getEvents();
  if (root.isFragment()) add_fragment(root.getFragment(), frame->pieces_to_come == 0);
}

std::optional<wire::Event::Reader> EventWalker::next() {
  if (place_ < events_.size()) return events_[place_++];
  return std::exchange(assembled_, std::nullopt);
}

void EventWalker::add_fragment(wire::Fragment::Reader fragment, bool is_last) {
  if (fragment.getOffset() != pieces_.size() * sizeof(capnp::word)) return;
  const auto bytes = fragment.getBytes();
  std::memcpy(pieces_.extend(bytes.size() / sizeof(capnp::word)), bytes.begin(), bytes.size());
  if (!is_last) return;
  words_ = std::make_shared<const Words>(std::move(pieces_));
  message_ = std::make_unique<UntrustedMessage>(*words_);
  assembled_ = message_->getRoot<wire::Event>();
}

}  // namespace hw
