#include "forward/journal/journal_source.hpp"

#include <sys/timerfd.h>

#include <algorithm>

#include "forward/journal/journal_cursor.hpp"
#include "forward/live/seeking_cursor.hpp"

namespace hw {
namespace {

constexpr Duration kShortestPause = kMillisecond;
constexpr Duration kLongestPause = 100 * kMillisecond;

// It looks again after a pause that grows while nothing comes. Unlike inotify, that works on every
// file system, and before the directory exists.
class JournalSource final : public FrameSource {
 public:
  JournalSource(const std::string& directory, const StartPosition& start)
      : cursor_(std::make_unique<JournalCursor>(absolute_path(directory), start), start),
        timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {
    if (!timer_) fail_system(errno, "make", "a timer");
    ring_after(0);
  }

  Delivery next() override {
    Delivery delivery = cursor_.next();
    while (cursor_.is_busy()) delivery = cursor_.next();
    if (delivery) {
      pause_ = kShortestPause;
    } else {
      ring_after(pause_);
      pause_ = std::min(2 * pause_, kLongestPause);
    }
    return delivery;
  }

  int descriptor() const override { return timer_.get(); }
  void wake() noexcept override { ring_after(0); }

 private:
  void ring_after(Duration pause) const noexcept {
    const itimerspec when{.it_value = {0, 1 + pause * 1000}};
    timerfd_settime(timer_.get(), 0, &when, nullptr);
  }

  SeekingCursor cursor_;
  Descriptor timer_;
  Duration pause_ = kShortestPause;
};

}  // namespace

std::shared_ptr<FrameSource> follow_journal(const std::string& directory,
                                            const StartPosition& start) {
  return std::make_shared<JournalSource>(directory, start);
}

}  // namespace hw
