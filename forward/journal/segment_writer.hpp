#pragma once

#include <vector>

#include "forward/journal/directory.hpp"
#include "forward/journal/disk.hpp"
#include "forward/journal/format.hpp"

namespace hw {

// Appends records to a new segment. After a failure it must not be used again: a second sync could
// succeed although the bytes are lost.
class SegmentWriter {
 public:
  SegmentWriter(Segment segment, Disk& disk);

  void append(std::span<const FramePtr> frames, std::uint32_t marker = RecordHeader::kMarker);
  void sync();

  const Segment& segment() const { return segment_; }
  std::uint64_t size() const { return size_; }
  bool is_synced() const { return is_synced_; }

 private:
  void write(std::span<iovec> pieces);

  Segment segment_;
  Disk& disk_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  bool is_synced_ = false;
  std::vector<RecordHeader> headers_;
  std::vector<iovec> pieces_;
};

}  // namespace hw
