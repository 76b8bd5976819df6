#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "forward/wire/frame.hpp"

namespace hw {

// Whether a reader that knows nothing can start with this frame.
bool is_entry_point(const Frame& frame);

// Decides, from headers alone, what a reader is to do with frames that may be repeated, missing or
// from another run.
class FrameOrder {
 public:
  // In the order in which to act on them.
  struct Verdict {
    std::string gap;  // what was missed, if anything was
    std::uint64_t missed = 0;
    bool new_run = false;
    bool forget_inputs = false;
    bool snapshot_before = false;  // the reader's state is to be restated before the frame
    bool take = false;
    bool snapshot_after = false;
  };

  // A start after `wanted` is a gap.
  explicit FrameOrder(std::uint64_t wanted = 0) : wanted_(wanted) {}

  // After `damage` to a journal no snapshot may come for long, so frames are taken without one.
  Verdict admit(const Frame& frame, bool damage = false);
  // Says that a frame that was taken could not be read.
  void lose_step();

  const std::optional<RunId>& run() const { return run_; }
  std::uint64_t next() const { return next_; }
  bool in_step() const { return state_ == State::in_step; }
  bool is_salvaging() const { return state_ == State::salvaging; }
  bool has_ended() const { return ended_; }

 private:
  enum class State { waiting, restoring, in_step, salvaging };

  struct PastRun {
    RunId run;
    std::uint64_t next;
  };

  bool turn_to_run(const Frame& frame, Verdict& verdict);
  void admit_snapshot(const Frame& frame, bool damage, Verdict& verdict);

  std::uint64_t wanted_;
  std::optional<RunId> run_;
  std::uint64_t next_ = 0;
  std::uint32_t next_part_ = 0;
  State state_ = State::waiting;
  bool ended_ = false;
  std::deque<PastRun> past_runs_;
};

}  // namespace hw
