#include "forward/feed/reader.hpp"

#include <poll.h>

#include "runtime/base/error.hpp"

namespace hw {

Reader::Reader(std::shared_ptr<FrameSource> source, const Settings& settings)
    : source_(std::move(source)),
      settings_(settings),
      next_snapshot_(deadline_after(settings.snapshot_every)) {}

const Event* Reader::next_event(Deadline deadline) {
  choose(Follower::Results::explain);
  for (;;) {
    if (const Event* event = follower_->next()) return event;
    const Delivery delivery = await(deadline);
    if (!delivery) return nullptr;
    follower_->put(delivery.frame, delivery.damage);
  }
}

FramePtr Reader::next_frame(Deadline deadline) {
  choose(Follower::Results::skip);
  for (;;) {
    if (FramePtr plain = downgrader_.next()) return plain;
    if (frames_.empty() && !fetch_frames(deadline)) return nullptr;
    FramePtr frame = std::move(frames_.front());
    frames_.pop_front();
    if (settings_.frame_version >= kPackedVersion) return frame;
    downgrader_.put(frame);
  }
}

// False if none came in time.
bool Reader::fetch_frames(Deadline deadline) {
  if (downgrader_.take_gap() && follower_->can_snapshot()) queue_snapshot();
  while (frames_.empty()) {
    follower_->skip();
    const Delivery delivery = await(deadline);
    if (!delivery) return false;

    const FrameOrder& order = follower_->order();
    const Frame* frame = delivery.frame.get();
    if (settings_.snapshot_every > 0 && frame != nullptr && follower_->can_snapshot() &&
        frame->run == order.run() && frame->sequence == order.next() &&
        Clock::now() >= next_snapshot_) {
      queue_snapshot();
    }
    if (!follower_->put(delivery.frame, delivery.damage)) continue;
    follower_->skip();
    frames_.push_back(delivery.frame);
  }
  return true;
}

void Reader::queue_snapshot() {
  const FrameOrder& order = follower_->order();
  const auto snapshot = follower_->graph().snapshot(*order.run(), order.next());
  frames_.assign(snapshot.begin(), snapshot.end());
  next_snapshot_ = deadline_after(settings_.snapshot_every);
}

void Reader::cancel() noexcept {
  cancelled_ = true;
  source_->wake();
}

void Reader::choose(Follower::Results results) {
  check_cancelled();
  if (!results_) {
    follower_.emplace(results, settings_.wanted);
    results_ = results;
  }
  if (results != results_) {
    fail(Code::out_of_order, "a reader gives either frames or events, not both");
  }
}

Delivery Reader::await(Deadline deadline) {
  for (;;) {
    check_cancelled();
    if (Delivery delivery = source_->next()) return delivery;
    check_cancelled();
    const int timeout = milliseconds_until(deadline);
    const bool is_over = settings_.has_one_run && follower_->order().has_ended();
    if (timeout == 0 || !settings_.waits || (is_over && timeout < 0)) return {};
    pollfd readable{source_->descriptor(), POLLIN, 0};
    if (poll(&readable, 1, timeout) < 0 && errno != EINTR) fail_system(errno, "wait for", "a feed");
  }
}

void Reader::check_cancelled() const {
  if (cancelled_) fail(Code::cancelled, "the reader was cancelled");
}

}  // namespace hw
