#include "forward/frame_queue.hpp"

namespace hw {

void FrameQueue::push(Delivery delivery) {
  const std::lock_guard lock(mutex_);
  items_.push_back({std::move(delivery), nullptr});
  raise();
}

void FrameQueue::push_error(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  items_.push_back({{}, std::move(error)});
  raise();
}

void FrameQueue::fail(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(error);
  raise();
}

std::size_t FrameQueue::size() const {
  const std::lock_guard lock(mutex_);
  return items_.size();
}

Delivery FrameQueue::next() {
  const std::lock_guard lock(mutex_);
  if (items_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    if (std::exchange(is_raised_, false)) signal_.clear();
    return {};
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  if (item.error) std::rethrow_exception(item.error);
  return std::move(item.delivery);
}

void FrameQueue::wake() noexcept {
  const std::lock_guard lock(mutex_);
  raise();
}

void FrameQueue::raise() {
  if (!std::exchange(is_raised_, true)) signal_.raise();
}

}  // namespace hw
