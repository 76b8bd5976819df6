#pragma once

#include "runtime/recovery/backlog.hpp"
#include "runtime/recovery/lost_rows.hpp"

namespace hw::engine {

// Brings a restored pipeline up to the end of its journal.
//
// A journal usually goes further than the last checkpoint, and its readers have seen that far. So
// an executor logs its calls to the feed, ahead of the events that they cause, and a restored one
// makes the same calls again in silence, on the same rows, before it does anything new.
class Recovery {
 public:
  Recovery(Executor& executor, const LostRows& lost) : executor_(executor), lost_(lost) {}

  // Keeps one of the program's calls until its turn.
  void defer(const Call& call, const Payload& payload);
  // Replays as far as the rows that have come allow. True once it has replayed everything and made
  // the calls that were deferred, after which it has no more use.
  bool catch_up();
  // The last number that the earlier run gave a row of the source, if that was after the
  // checkpoint.
  std::optional<std::uint64_t> last_number(const Source& source);

 private:
  void read_journal();
  bool replay(const Call& call);
  void end_replay();
  Source* source_of(const Call& call);

  Executor& executor_;
  const LostRows& lost_;
  bool has_read_journal_ = false;
  std::deque<Call> logged_;  // yet to be replayed
  Backlog backlog_;
};

}  // namespace hw::engine
