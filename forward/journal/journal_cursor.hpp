#pragma once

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
  void note(const std::string& damage);

  std::string directory_;
  StartPosition start_;
  std::optional<SegmentReader> reader_;
  std::string damage_;  // since the last frame
  bool has_noted_tail_ = false;
  bool has_ended_ = false;
};

}  // namespace hw
