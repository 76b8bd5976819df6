#include "forward/live/frame_order.hpp"

#include <fmt/core.h>

namespace hw {
namespace {

constexpr std::size_t kPastRuns = 64;

void note_missed(std::uint64_t first, std::uint64_t end, FrameOrder::Verdict& verdict) {
  verdict.missed = end - first;
  verdict.gap = verdict.missed == 1 ? fmt::format("frame {} was missed", first)
                                    : fmt::format("frames {} to {} were missed", first, end - 1);
}

}  // namespace

bool is_entry_point(const Frame& frame) {
  if (frame.is_snapshot) return frame.part == 0;
  return !frame.is_heartbeat && (frame.sequence == 1 || frame.is_end);
}

FrameOrder::Verdict FrameOrder::admit(const Frame& frame, bool damage) {
  Verdict verdict;
  const bool usable = damage || is_entry_point(frame);
  if (frame.run != run_ && !(usable && turn_to_run(frame, verdict))) return verdict;
  if (ended_ || frame.sequence < next_) return verdict;
  if (frame.sequence > next_) {
    // A loss is reported at once, and the frames passed over after it when reading goes on.
    if (state_ == State::waiting && !usable) return verdict;
    note_missed(next_, frame.sequence, verdict);
    next_ = frame.sequence;
    state_ = State::waiting;
  }
  if (frame.is_heartbeat) return verdict;
  if (frame.is_snapshot) {
    admit_snapshot(frame, damage, verdict);
    return verdict;
  }
  if (state_ == State::waiting || state_ == State::restoring) {
    state_ = !usable ? State::waiting : frame.is_end ? State::in_step : State::salvaging;
    if (!usable) return verdict;
    verdict.forget_inputs = frame.is_end;
    verdict.snapshot_before = true;
  }
  verdict.take = true;
  ended_ = frame.is_end;
  ++next_;
  return verdict;
}

bool FrameOrder::turn_to_run(const Frame& frame, Verdict& verdict) {
  for (const PastRun& past : past_runs_) {
    if (past.run == frame.run && frame.sequence < past.next) return false;
  }
  if (run_) {
    past_runs_.push_back({*run_, next_});
    if (past_runs_.size() > kPastRuns) past_runs_.pop_front();
    if (!ended_) {
      verdict.gap =
          fmt::format("run {} has no end, and run {} follows it", run_->hex(), frame.run.hex());
      verdict.snapshot_before = frame.sequence == 1;
    }
  } else if (wanted_ != 0 && frame.sequence > wanted_) {
    note_missed(wanted_, frame.sequence, verdict);
  }
  verdict.new_run = true;
  run_ = frame.run;
  next_ = frame.sequence;
  state_ = frame.sequence == 1 ? State::in_step : State::waiting;
  ended_ = false;
  return true;
}

void FrameOrder::admit_snapshot(const Frame& frame, bool damage, Verdict& verdict) {
  if (state_ == State::in_step) return;
  if (frame.part == 0) {
    verdict.forget_inputs = true;
    state_ = State::restoring;
  } else if (state_ != State::restoring || frame.part != next_part_) {
    if (damage) state_ = State::salvaging;
    if (state_ != State::salvaging) return;
  }
  next_part_ = frame.part + 1;
  verdict.take = true;
  verdict.snapshot_after = frame.is_last_part;
  if (frame.is_last_part && state_ == State::restoring) state_ = State::in_step;
}

void FrameOrder::lose_step() { state_ = State::waiting; }

}  // namespace hw
