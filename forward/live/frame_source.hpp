#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "forward/wire/frame.hpp"

namespace hw {

// Where a reader wants to begin.
struct StartPosition {
  std::optional<RunId> run;    // the latest, if none
  std::uint64_t sequence = 0;  // 0 for the oldest there is
  bool now = false;
  bool in_step = false;  // it has all before `sequence`, and needs no snapshot
};

// The next frame, and what was wrong with the journal before it. Either may be absent.
struct Delivery {
  FramePtr frame;
  std::string damage;

  explicit operator bool() const { return frame || !damage.empty(); }
};

// A place in a run of frames.
class FrameCursor {
 public:
  virtual ~FrameCursor() = default;

  // Does not wait: gives nothing if there is nothing yet.
  virtual Delivery next() = 0;
};

// A cursor that can be waited on.
class FrameSource : public FrameCursor {
 public:
  // Becomes readable when next(), having given nothing, is worth another try.
  virtual int descriptor() const = 0;
  // Makes the descriptor readable. Any thread may call it.
  virtual void wake() noexcept = 0;
};

}  // namespace hw
