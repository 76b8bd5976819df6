#include "bindings/connectors/bus/clients/inbox.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {

Bell::Bell() : descriptor_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (descriptor_ < 0) fail_to("create", "an event descriptor");
}

Bell::~Bell() { ::close(descriptor_); }

void Bell::ring() const { ::eventfd_write(descriptor_, 1); }

void Bell::clear() const {
  eventfd_t rings = 0;
  ::eventfd_read(descriptor_, &rings);
}

void Inbox::put(std::span<Message> messages) {
  if (messages.empty()) return;
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return bytes_ < most_bytes_ || closed_; });
  if (arrived_.empty()) bell_.ring();
  for (Message& message : messages) {
    bytes_ += sizeof(message) + message.bytes.size() + message.topic.size();
    for (const MessageHeader& header : message.headers) {
      bytes_ += sizeof(header) + header.name.size() + header.value.size();
    }
    arrived_.push_back(std::move(message));
  }
  quiet_until_ = {};
}

void Inbox::confirm_quiet(std::uint64_t position) {
  const std::lock_guard lock(mutex_);
  const auto now = Link::Clock::now();
  // Now and then even if nothing has changed, as the taker may be waiting for a time to pass.
  if (now >= std::min(quiet_until_, next_reminder_)) {
    bell_.ring();
    next_reminder_ = now + std::chrono::seconds(1);
  }
  quiet_until_ = now + Link::kQuietFor;
  quiet_position_ = position;
}

void Inbox::doubt_quiet() {
  const std::lock_guard lock(mutex_);
  quiet_until_ = {};
  bell_.ring();
}

void Inbox::end() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  bell_.ring();
}

void Inbox::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  error_ = std::move(error);
  bell_.ring();
}

Consumer::State Inbox::take(Message& message) {
  if (given_ == taken_.size()) {
    taken_.clear();
    given_ = 0;
    const std::lock_guard lock(mutex_);
    if (arrived_.empty()) {
      if (error_) std::rethrow_exception(error_);
      bell_.clear();
      position_ = std::max(position_, quiet_position_);
      if (ended_) return Consumer::State::ended;
      return Link::Clock::now() < quiet_until_ ? Consumer::State::quiet : Consumer::State::behind;
    }
    taken_.swap(arrived_);
    bytes_ = 0;
    has_room_.notify_one();
  }
  message = std::move(taken_[given_++]);
  position_ = message.number + 1;
  return Consumer::State::message;
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  has_room_.notify_one();
}

}  // namespace hw::connectors
