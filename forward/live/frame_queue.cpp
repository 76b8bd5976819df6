#include "forward/live/frame_queue.hpp"

namespace hw {
namespace {

class QueueOutlet final : public Outlet {
 public:
  explicit QueueOutlet(std::weak_ptr<FrameQueue> queue) : queue_(std::move(queue)) {}

  void send(std::span<const FramePtr> frames) override {
    const auto queue = queue_.lock();
    if (!queue) return;
    for (const FramePtr& frame : frames) queue->push({frame, {}});
  }

  void abandon(const std::exception_ptr& reason) noexcept override {
    if (const auto queue = queue_.lock()) queue->fail(reason);
  }

 private:
  std::weak_ptr<FrameQueue> queue_;
};

}  // namespace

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

std::unique_ptr<Outlet> outlet_into(std::weak_ptr<FrameQueue> queue) {
  return std::make_unique<QueueOutlet>(std::move(queue));
}

}  // namespace hw
