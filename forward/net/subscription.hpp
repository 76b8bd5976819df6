#pragma once

#include <optional>
#include <string>

#include "forward/live/seeking_cursor.hpp"
#include "forward/net/frame_buffer.hpp"
#include "forward/net/request.hpp"
#include "forward/wire/downgrader.hpp"

namespace hw {

// What a server has to offer.
struct ServedFrames {
  RunId run;               // the feed's own; no frame has it in a replay
  std::uint64_t head = 0;  // the last frame of it that subscribers may see
  FrameBuffer buffer;
  std::string journal;  // if there is one, the buffer stays empty
  bool is_replay = false;
};

// A subscriber's cursor into ServedFrames, which must outlive it.
class Subscription {
 public:
  Subscription(const ServedFrames& served, const Request& request);

  // Throws what the subscriber is to be told.
  Delivery next();
  // When next(), having given nothing, is worth another try although no frame has been added.
  Duration pause() const;

  void note_progress(const Request& request);
  // For Outlet::Status: how far it holds up the feed's producer, or the end of a replay.
  std::uint64_t taken() const;

 private:
  void open();
  void turn_to_latest();
  bool is_live() const { return !served_.is_replay && start_.run == served_.run; }
  Delivery read_in_version();
  Delivery read();

  const ServedFrames& served_;
  StartPosition start_;
  bool or_latest_;
  std::optional<SeekingCursor> cursor_;
  std::optional<Downgrader> downgrader_;  // for a subscriber of version 1
  std::string damage_;                    // before the next frame that it gives
  StartPosition after_last_;              // the last frame that was put into it
  Delivery held_;                         // read from the journal before the feed has let it out
  std::uint64_t drained_at_ = 0;          // the head when there was last nothing more
  std::uint64_t end_ = 0;                 // the frame that ends the run, once it has been given
  std::uint64_t taken_ = 0;
};

}  // namespace hw
