#pragma once

#include <deque>
#include <optional>
#include <string>

#include "forward/journal/segment_reader.hpp"
#include "forward/live/frame_source.hpp"

namespace hw {

// Gives every frame of one run, snapshots too, from the segment in which `start` lies. It follows a
// live writer, and throws Code::io after the last frame if the writer went without an `end`.
class JournalCursor final : public FrameCursor {
 public:
  JournalCursor(std::string directory, const StartPosition& start);

  Delivery next() override;

 private:
  bool open_first();
  Delivery deliver(SegmentReader::Record record);
  Delivery take_ready();
  [[noreturn]] void fail_without_end(const SegmentReader::Tail& tail) const;
  void note(const std::string& damage);

  std::string directory_;
  StartPosition start_;
  std::optional<SegmentReader> reader_;
  std::string damage_;  // since the last frame
  std::deque<FramePtr> ready_;
  std::uint64_t next_sequence_ = 0;
  bool has_restated_streams_ = false;  // of this segment
  bool has_noted_tail_ = false;
  bool has_ended_ = false;
};

}  // namespace hw
