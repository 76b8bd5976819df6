#include "forward/live/seeking_cursor.hpp"

namespace hw {
namespace {

constexpr int kFramesAtOnce = 256;

}  // namespace

SeekingCursor::SeekingCursor(std::unique_ptr<FrameCursor> cursor, const StartPosition& start)
    : cursor_(std::move(cursor)), start_(start) {
  if (start.in_step) {
    next_ = start.sequence;
  } else if (start.now || start.sequence > 1) {
    follower_.emplace(Follower::Results::skip);
  }
}

Delivery SeekingCursor::next() {
  is_busy_ = false;
  for (int count = 0; ready_.empty(); ++count) {
    is_busy_ = count == kFramesAtOnce;
    if (is_busy_) return {};
    Delivery delivery = cursor_->next();
    const bool is_drained = !delivery;
    if (follower_ && !seek(delivery)) {
      if (is_drained) return {};
    } else if (!is_drained) {
      if (is_news(delivery)) ready_.push_back(std::move(delivery));
    } else if (ready_.empty()) {
      return {};
    }
  }
  Delivery delivery = std::move(ready_.front());
  ready_.pop_front();
  return delivery;
}

// Returns whether the reader is to begin before this delivery.
bool SeekingCursor::seek(const Delivery& delivery) {
  const Frame* frame = delivery.frame.get();
  const std::uint64_t next = follower_->order().next();
  const bool is_exact = follower_->can_snapshot() && (frame == nullptr || frame->sequence == next);
  bool is_here = false;
  if (frame != nullptr) {
    // It begins with the first fragment of an event, even if a later one was asked for.
    const std::uint64_t reach = frame->sequence + (frame->is_snapshot ? 0 : frame->pieces_to_come);
    is_here = frame->is_end ||
              (!start_.now && reach >= start_.sequence && (is_exact || is_entry_point(*frame)));
  } else if (!delivery) {
    // "Now" is wherever the frames first run out.
    if (start_.now) start_ = {.sequence = next};
    is_here = is_exact && next >= start_.sequence;
  }
  if (is_here) {
    if (is_exact) arrive();
    follower_.reset();
    return true;
  }
  follower_->put(delivery.frame, delivery.damage);
  follower_->skip();
  return false;
}

void SeekingCursor::arrive() {
  next_ = follower_->order().next();
  for (FramePtr& part : follower_->graph().snapshot(*follower_->order().run(), next_)) {
    ready_.push_back({std::move(part), {}});
  }
}

bool SeekingCursor::is_news(const Delivery& delivery) {
  if (!delivery.frame) return true;
  const Frame& frame = *delivery.frame;
  // Version 1 of a packed fragment can only be made from them all, so the earlier ones come again.
  const bool is_needed = frame.is_packed_fragment && frame.sequence + frame.pieces_to_come >= next_;
  if (frame.sequence < next_) return is_needed;
  if (frame.sequence > next_ || (frame.is_snapshot && !delivery.damage.empty())) {
    reader_in_step_ = false;
    has_whole_snapshot_ = false;
  }
  next_ = frame.sequence + (frame.is_snapshot ? 0 : 1);
  if (!frame.is_snapshot) return true;
  if (reader_in_step_) return false;
  has_whole_snapshot_ |= frame.part == 0;
  reader_in_step_ = frame.is_last_part && has_whole_snapshot_;
  return true;
}

}  // namespace hw
