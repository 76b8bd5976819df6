#pragma once

#include <cstdint>
#include <exception>
#include <limits>
#include <span>
#include <string>

#include "forward/wire/frame.hpp"
#include "runtime/base/error.hpp"

namespace hw {

// Where a feed's frames go once the journal, if there is one, has them. Its calls may come from
// any thread, and none of them waits.
class Outlet {
 public:
  struct Status {
    std::size_t subscribers = 0;
    bool is_full = false;                                              // the producer is to wait
    std::uint64_t taken = std::numeric_limits<std::uint64_t>::max();   // by all, up to this frame
    std::uint64_t needed = std::numeric_limits<std::uint64_t>::max();  // retention must spare it
    std::exception_ptr failure;
  };

  virtual ~Outlet() = default;

  // A resumed run's first frames are a snapshot, or its end.
  virtual void send(std::span<const FramePtr> frames) = 0;
  virtual Status status() const { return {}; }

  // Frames can be read back from this journal. If `is_replay`, none will be sent.
  virtual void use_journal(const std::string& /*directory*/, bool is_replay) {
    if (is_replay) fail(Code::out_of_order, "a replayed journal can only be served");
  }
  // No more will be sent, for this reason, although the run has not ended.
  virtual void abandon(const std::exception_ptr& /*reason*/) noexcept {}
};

}  // namespace hw
