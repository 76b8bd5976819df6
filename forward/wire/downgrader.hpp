#pragma once

#include <memory>

#include "forward/wire/frame.hpp"

namespace hw {

// Turns a run's frames into version 1, each into one with the same number. It needs no stream to
// have been declared, so it can start at any event.
//
//   downgrader.put(frame);
//   while (const FramePtr plain = downgrader.next()) { ... }
//   if (downgrader.take_gap()) { ... put a snapshot, which stands after `frame` ... }
//
// The frames of a result in fragments all come once its last has been put.
class Downgrader {
 public:
  Downgrader();
  Downgrader(Downgrader&&) noexcept;
  ~Downgrader();

  // Call it only once next() has given NULL. A malformed frame throws Code::corrupt, and is a gap.
  void put(const FramePtr& frame);
  FramePtr next();
  // Whether frames have been left out since the last call, as version 1 cannot hold their result.
  bool take_gap();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hw
