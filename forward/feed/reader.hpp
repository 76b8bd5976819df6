#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "forward/live/follower.hpp"
#include "forward/live/frame_source.hpp"
#include "forward/system/system.hpp"
#include "forward/wire/downgrader.hpp"

namespace hw {

// Follows a source, waiting for it, and gives either its events or its frames.
class Reader {
 public:
  struct Settings {
    std::uint64_t wanted = 0;                     // a start after this frame is a gap
    Duration snapshot_every = 0;                  // among the frames; 0 for never
    std::uint16_t frame_version = kPlainVersion;  // the latest that next_frame may give
    bool waits = true;        // false if only the reader's own thread fills the source
    bool has_one_run = true;  // nothing can follow `end`
  };

  Reader(std::shared_ptr<FrameSource> source, const Settings& settings);

  // The next event of the frame in hand, or else of one that comes in time. NULL if none does.
  const Event* next_event(Deadline deadline);
  // The next event of the frame in hand, or NULL.
  const Event* next_event() { return follower_->next(); }
  Follower& follower() { return *follower_; }

  // In order and without repeats, with a snapshot wherever one who gets them all will need it.
  FramePtr next_frame(Deadline deadline);

  int descriptor() const { return source_->descriptor(); }
  void cancel() noexcept;

 private:
  void choose(Follower::Results results);
  bool fetch_frames(Deadline deadline);
  void queue_snapshot();
  Delivery await(Deadline deadline);
  void check_cancelled() const;

  std::shared_ptr<FrameSource> source_;
  Settings settings_;
  std::optional<Follower::Results> results_;
  std::optional<Follower> follower_;
  std::deque<FramePtr> frames_;
  Downgrader downgrader_;
  Deadline next_snapshot_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace hw
