#include "forward/net/frame_buffer.hpp"

namespace hw {
namespace {

// So many frames are set aside with a snapshot, or a slow reader would get nothing but snapshots.
constexpr std::size_t kHeadStart = 64;

std::size_t cost_of(const Frame& frame) { return sizeof frame + frame.words.bytes_held(); }

}  // namespace

class FrameBuffer::BufferCursor final : public FrameCursor {
 public:
  BufferCursor(const FrameBuffer& buffer, std::uint64_t next) : buffer_(buffer), next_(next) {}

  Delivery next() override {
    const auto& frames = buffer_.frames_;
    if (set_aside_.empty() && next_ < buffer_.first_) {
      const auto snapshot = buffer_.before_.snapshot(frames.front()->run, buffer_.first_);
      set_aside_.assign(snapshot.begin(), snapshot.end());
      const std::size_t count = std::min(kHeadStart, frames.size());
      set_aside_.insert(set_aside_.end(), frames.begin(), frames.begin() + count);
      next_ = buffer_.first_ + count;
    }
    if (!set_aside_.empty()) {
      Delivery delivery{std::move(set_aside_.front()), {}};
      set_aside_.pop_front();
      return delivery;
    }
    if (next_ - buffer_.first_ >= frames.size()) return {};
    return {frames[next_++ - buffer_.first_], {}};
  }

 private:
  const FrameBuffer& buffer_;
  std::uint64_t next_;
  std::deque<FramePtr> set_aside_;
};

void FrameBuffer::add(FramePtr frame) {
  frames_.push_back(std::move(frame));
  bytes_ += cost_of(*frames_.back());
}

void FrameBuffer::trim(std::uint64_t needed) {
  while (bytes_ > capacity_) {
    const std::uint64_t count = 1 + frames_.front()->pieces_to_come;
    if (count >= frames_.size() || first_ + count > needed) return;
    for (const std::uint64_t end = first_ + count; first_ < end; ++first_) {
      before_.apply(frames_.front());
      bytes_ -= cost_of(*frames_.front());
      frames_.pop_front();
    }
  }
}

std::unique_ptr<FrameCursor> FrameBuffer::cursor(const StartPosition& start) const {
  std::uint64_t next = start.in_step ? std::max<std::uint64_t>(start.sequence, 1) : 1;
  // From the first fragment of an event, which a SeekingCursor may need.
  while (next > first_ && next - first_ < frames_.size() &&
         frames_[next - first_]->continues_event) {
    --next;
  }
  return std::make_unique<BufferCursor>(*this, next);
}

}  // namespace hw
