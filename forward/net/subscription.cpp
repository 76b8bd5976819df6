#include "forward/net/subscription.hpp"

#include <algorithm>
#include <limits>

#include "forward/journal/journal_cursor.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kEverything = std::numeric_limits<std::uint64_t>::max();
constexpr Duration kReplayPause = 20 * kMillisecond;

}  // namespace

Subscription::Subscription(const ServedFrames& served, const Request& request)
    : served_(served), start_(request.start), or_latest_(request.or_latest) {
  if (!start_.run) start_.in_step = false;
  if (!start_.run && !served_.is_replay) start_.run = served_.run;
  if (start_.now && is_live()) start_ = {served_.run, served_.head + 1};
  if (request.frame_version < kPackedVersion) downgrader_.emplace();
  note_progress(request);
}

Delivery Subscription::next() {
  if (end_ != 0) return {};
  while (!held_) {
    held_ = read_in_version();
    if (!held_) return {};
    // The subscriber has these, which are the earlier fragments of a result.
    if (held_.frame && start_.in_step && held_.frame->sequence < start_.sequence) {
      held_.frame.reset();
    }
  }
  if (const Frame* frame = held_.frame.get()) {
    if (is_live() && frame->sequence > served_.head + (frame->is_snapshot ? 1 : 0)) return {};
    if (!frame->is_snapshot && frame->sequence == served_.head) drained_at_ = served_.head;
    if (frame->is_end) end_ = frame->sequence;
    start_.run = frame->run;
  }
  return std::exchange(held_, {});
}

Delivery Subscription::read_in_version() {
  if (!downgrader_) return read();
  for (;;) {
    if (FramePtr frame = downgrader_->next()) return {std::move(frame), std::exchange(damage_, {})};
    if (downgrader_->take_gap()) {
      // Starting again there brings the snapshot that must follow a gap.
      start_ = after_last_;
      cursor_.reset();
      drained_at_ = 0;
    }
    Delivery delivery = read();
    if (!delivery.frame) return delivery;
    if (!delivery.damage.empty()) damage_ = std::move(delivery.damage);
    after_last_ = {delivery.frame->run, delivery.frame->sequence + 1};
    downgrader_->put(delivery.frame);
  }
}

Delivery Subscription::read() {
  // A feed may become a replay after a subscriber has come.
  if (served_.is_replay && start_.run == served_.run) start_.run.reset();
  if (is_live() && drained_at_ == served_.head) return {};
  if (!cursor_) open();
  try {
    Delivery delivery = cursor_ ? cursor_->next() : Delivery{};
    if (!delivery && cursor_ && !cursor_->is_busy()) drained_at_ = served_.head;
    return delivery;
  } catch (const Error&) {
    if (!or_latest_ || is_live() || list_runs(served_.journal).empty() ||
        list_runs(served_.journal).back() == start_.run) {
      throw;
    }
    turn_to_latest();
    return read();
  }
}

void Subscription::open() {
  if (!served_.journal.empty()) {
    cursor_.emplace(std::make_unique<JournalCursor>(served_.journal, start_), start_);
    return;
  }
  if (!is_live()) {
    if (!or_latest_) fail(Code::not_found, "the server has no run {}", start_.run->hex());
    turn_to_latest();
  }
  // Until the first frame, the feed can still be given a journal.
  if (served_.head > 0) cursor_.emplace(served_.buffer.cursor(start_), start_);
}

void Subscription::turn_to_latest() {
  start_ = {served_.run};
  cursor_.reset();
  drained_at_ = taken_ = 0;
}

Duration Subscription::pause() const {
  if (cursor_ && cursor_->is_busy()) return 0;
  return is_live() || end_ != 0 ? -1 : kReplayPause;
}

void Subscription::note_progress(const Request& request) {
  if (request.run == start_.run) taken_ = std::max(taken_, request.taken);
}

std::uint64_t Subscription::taken() const {
  if (is_live()) return taken_;
  return !served_.is_replay || (end_ != 0 && taken_ >= end_) ? kEverything : 0;
}

}  // namespace hw
