#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <headwater/pipeline.hpp>
#include <optional>
#include <vector>

#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/run/delivery.hpp"

namespace hw::cli {

// Of two waits, either of which may be kForever.
headwater::Duration sooner(headwater::Duration a, headwater::Duration b);

// Moves rows from the inputs through a pipeline: lookup tables first, and then always from the
// input that is furthest behind in event time, so that little state waits for the others.
class InputScheduler {
 public:
  using Clock = std::chrono::steady_clock;

  // `has_rivals` if other workers read partitions too.
  InputScheduler(headwater::Pipeline& pipeline, std::deque<Partition>& partitions,
                 Delivery& delivery, bool has_rivals);

  // Runs when the inputs have all been read, before closing the last one releases the state.
  std::function<void()> before_end = [] {};
  // Runs at least every `kTick` while rows flow, and before each wait. It returns how long that
  // wait may be, or kForever.
  std::function<headwater::Duration()> on_tick = [] { return headwater::kForever; };

  // Runs when an input has turned to a new file, before any row of that is read.
  std::function<void()> on_rotation = [] {};
  // Asked before each batch. Once it says so, `run` returns false.
  std::function<bool()> is_done = [] { return false; };
  // If so, only lookup tables are closed at their end.
  bool keeps_open = false;

  // A partition that a topic has gained. Not during a turn, except from `on_tick`.
  void add(Partition& partition);

  // Returns true when every input has ended and the pipeline is finished, and false on an
  // interrupt or if some are kept open. Then open windows stay open, as their results would be
  // wrong.
  bool run();

  // The parts of that, for a caller that has other things to wait for. A turn reads at most one
  // batch, and is false if it found nothing to do. A tick returns the time until the next is due.
  bool turn(bool may_read = true);
  headwater::Duration tick();
  bool is_loading() const;  // lookup tables
  bool has_ended() const { return open_.empty(); }
  // The event time that has been reached by all inputs that have something to read, if any has.
  std::optional<std::int64_t> position() const;

 private:
  static constexpr std::chrono::milliseconds kTick{50};

  struct OpenInput {
    Partition* partition;
    std::int64_t reached = HEADWATER_NO_TIME;
    Clock::time_point last_busy;
    Input::State state = Input::State::busy;   // in this round; `busy` if it was not asked
    Input::State answer = Input::State::busy;  // when it was last asked
    bool is_quiet = false;
  };

  bool step();
  bool holds_files_back(const OpenInput& entry) const;
  void push(OpenInput& entry);
  void close(std::vector<OpenInput>::iterator entry);
  void wait();

  headwater::Pipeline& pipeline_;
  Delivery& delivery_;
  bool has_rivals_;
  bool has_kept_open_ = false;
  std::vector<OpenInput> open_;  // the open ones, in the order to ask them
  Clock::time_point now_;
  Clock::time_point last_tick_;
};

}  // namespace hw::cli
