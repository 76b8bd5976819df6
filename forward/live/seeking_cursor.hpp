#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "forward/live/follower.hpp"
#include "forward/live/frame_source.hpp"

namespace hw {

// Takes a cursor that begins at a snapshot or at frame 1, and gives what a reader who wants to
// begin at `start` needs: a snapshot there, then frames, without snapshots that it would skip.
class SeekingCursor final : public FrameCursor {
 public:
  SeekingCursor(std::unique_ptr<FrameCursor> cursor, const StartPosition& start);

  // While seeking it gives nothing now and then, so as not to hold its thread for long.
  Delivery next() override;
  // Whether it gave nothing although the cursor has more.
  bool is_busy() const { return is_busy_; }

 private:
  bool seek(const Delivery& delivery);
  void arrive();
  bool is_news(const Delivery& delivery);

  std::unique_ptr<FrameCursor> cursor_;
  StartPosition start_;
  std::optional<Follower> follower_;  // until it has arrived
  std::deque<Delivery> ready_;
  std::uint64_t next_ = 1;
  bool reader_in_step_ = true;
  bool has_whole_snapshot_ = false;
  bool is_busy_ = false;
};

}  // namespace hw
