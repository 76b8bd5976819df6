#pragma once

#include <deque>
#include <memory>

#include "forward/live/frame_source.hpp"
#include "forward/live/live_graph.hpp"

namespace hw {

// A run's latest frames, and what the earlier ones add up to.
class FrameBuffer {
 public:
  explicit FrameBuffer(std::size_t capacity) : capacity_(capacity) {}

  void add(FramePtr frame);
  // Drops whole events, oldest first, down to the capacity. It spares the last, and frames from
  // `needed` on.
  void trim(std::uint64_t needed);

  // Gives a snapshot first, unless the reader is in step, and whenever it has fallen off the end.
  // It borrows the buffer.
  std::unique_ptr<FrameCursor> cursor(const StartPosition& start) const;

 private:
  class BufferCursor;

  std::size_t capacity_;
  std::size_t bytes_ = 0;
  std::uint64_t first_ = 1;
  LiveGraph before_;
  std::deque<FramePtr> frames_;
};

}  // namespace hw
