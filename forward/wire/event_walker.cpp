#include "forward/wire/event_walker.hpp"

namespace hw {
namespace {

WireEvent classify(wire::Event::Reader event, std::uint16_t version) {
  WireEvent found{event.which(), event};
  if (event.isPackedInputs()) found.packed = view_of(event.getPackedInputs());
  if (event.isPackedResults()) found.packed = view_of(event.getPackedResults());
  if (event.isPackedExpired()) found.packed = view_of(event.getPackedExpired());
  if (found.packed && version != kPackedVersion) {
    fail(Code::corrupt, "a frame of version {} has a packed event", version);
  }
  return found;
}

}  // namespace

bool EventWalker::open(const FramePtr& frame) {
  const bool was_joining = frame_ && frame_->pieces_to_come > 0;
  events_ = {};
  position_ = 0;
  joined_.reset();
  message_.reset();
  if (!was_joining || !frame->continues_event || frame->version != pieces_version_) pieces_ = {};
  frame_ = frame;
  message_ = std::make_unique<UntrustedMessage>(frame->words);
  const auto root = message_->getRoot<wire::Frame>();
  if (root.isEvents()) events_ = root.getEvents();
  return !root.isFragment() || add_fragment(root.getFragment());
}

std::optional<WireEvent> EventWalker::next() {
  if (position_ < events_.size()) return classify(events_[position_++], frame_->version);
  return std::exchange(joined_, std::nullopt);
}

bool EventWalker::add_fragment(wire::Fragment::Reader fragment) {
  if (fragment.getOffset() != pieces_.size() * kWordBytes) {
    pieces_ = {};
    return false;
  }
  const auto bytes = fragment.getBytes();
  std::memcpy(pieces_.extend(bytes.size() / kWordBytes), bytes.begin(), bytes.size());
  pieces_version_ = frame_->version;
  if (frame_->pieces_to_come > 0) return true;
  if (frame_->is_packed_fragment) {
    joined_ = {wire::Event::PACKED_RESULTS, {}, view_of(pieces_)};
  } else {
    message_ = std::make_unique<UntrustedMessage>(pieces_);
    joined_ = classify(message_->getRoot<wire::Event>(), kPlainVersion);
  }
  return true;
}

}  // namespace hw
