#pragma once

#include <memory>

#include "forward/journal/segment_index.hpp"
#include "forward/wire/frame.hpp"

namespace hw {

// Extends a segment's index by the frames that follow.
class Indexer {
 public:
  explicit Indexer(SegmentIndex start = {});
  ~Indexer();

  // `offset` is that of the frame's record. A frame that is malformed is noted as damage.
  void add(const FramePtr& frame, std::uint64_t offset);
  void note_damage(const std::string& damage);

  // Up to the last whole event.
  const SegmentIndex& index();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hw
