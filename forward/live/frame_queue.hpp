#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "forward/live/frame_source.hpp"
#include "forward/live/outlet.hpp"
#include "forward/system/system.hpp"

namespace hw {

// Hands frames from any thread to one reader.
class FrameQueue final : public FrameSource {
 public:
  void push(Delivery delivery);
  // Thrown once, in its turn among the frames.
  void push_error(std::exception_ptr error);
  // Thrown whenever no frames are left.
  void fail(std::exception_ptr error) noexcept;
  std::size_t size() const;

  Delivery next() override;
  int descriptor() const override { return signal_.descriptor(); }
  void wake() noexcept override;

 private:
  struct Item {
    Delivery delivery;
    std::exception_ptr error;
  };

  void raise();

  mutable std::mutex mutex_;
  std::deque<Item> items_;
  std::exception_ptr failure_;
  Signal signal_;
  bool is_raised_ = false;
};

// Fills the queue for as long as it has a reader.
std::unique_ptr<Outlet> outlet_into(std::weak_ptr<FrameQueue> queue);

}  // namespace hw
