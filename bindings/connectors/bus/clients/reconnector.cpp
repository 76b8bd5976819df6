#include "bindings/connectors/bus/clients/reconnector.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::chrono::seconds kGraceAfterInterrupt{3};
constexpr std::chrono::milliseconds kInterruptPoll{100};

}  // namespace

std::string unique_name() {
  std::random_device random;
  return fmt::format("headwater{:08x}{:06x}", random(), random() >> 8);
}

void Link::say(std::string_view message) const {
  host_.say(fmt::format("{}: {}", address_.url, message));
}

void Link::fail(std::string_view message) const {
  connectors::fail("{}: {}", address_.url, message);
}

void Link::up() {
  if (is_down_.exchange(false)) say(was_up_ ? "connected again" : "connected");
  was_up_ = true;
  delay_ = kFirstDelay;
}

void Link::down(const Unreachable& trouble) {
  if (!was_up_) {
    if (dynamic_cast<const Denied*>(&trouble) != nullptr) fail(trouble.what());
    const std::chrono::seconds limit = address_.settings.connect_timeout;
    if (limit.count() > 0 && Clock::now() - made_ >= limit) {
      fail(fmt::format("no connection within connect_timeout, {} s: {}", limit.count(),
                       trouble.what()));
    }
  }
  if (is_down_.exchange(true) || closed_) return;
  say(fmt::format("{}: {}; trying again", was_up_ ? "lost the connection" : "cannot connect",
                  trouble.what()));
}

void Link::check_position(std::uint64_t position, std::uint64_t first, std::uint64_t end,
                          std::string_view unit) const {
  if (position < first) {
    fail(fmt::format("{} {} is no longer kept; the oldest is {}", unit, position, first));
  }
  if (position > end) {
    fail(fmt::format("{} {} is past the end, {}; messages were lost, or it was made anew", unit,
                     position, end));
  }
}

void Link::fail_as_replaced(std::string_view evidence) const {
  fail(fmt::format(
      "it was deleted and made anew, or has lost messages: {}. Start a new run, without "
      "--resume",
      evidence));
}

void Link::fail_on_size(const Message& message) const {
  fail(fmt::format(
      "message {} has {} bytes, more than the bus takes. Raise its limit, or bridge the feed as "
      "frames, which are under 512 KiB",
      message.mark, message.bytes.size()));
}

void Link::check_patience(std::size_t unacknowledged) {
  if (host_.interrupted() == 0) return;
  if (!interrupted_at_) interrupted_at_ = Clock::now();
  if (Clock::now() - *interrupted_at_ >= kGraceAfterInterrupt) fail_undelivered(unacknowledged);
}

void Link::fail_undelivered(std::size_t unacknowledged) const {
  fail(fmt::format("interrupted; messages that may not have arrived: {}", unacknowledged));
}

void Link::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  closing_.notify_all();
}

void Link::sleep(std::chrono::milliseconds duration) {
  std::unique_lock lock(mutex_);
  for (const auto end = Clock::now() + duration; Clock::now() < end;) {
    // Other threads go on after an interrupt, until the owner has finished with them.
    const bool interrupted = std::this_thread::get_id() == owner_ && host_.interrupted() != 0;
    if (closed_ || interrupted) throw Interrupted("interrupted while waiting for " + address_.url);
    closing_.wait_until(lock, std::min(end, Clock::now() + kInterruptPoll));
  }
}

void Link::pause() {
  // The jitter keeps clients that lost one server from all coming back at once.
  sleep(delay_ - delay_ * (std::random_device()() % 50) / 100);
  delay_ = std::min(2 * delay_, kLongestDelay);
}

}  // namespace hw::connectors
