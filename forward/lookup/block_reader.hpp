#pragma once

#include "forward/journal/segment_reader.hpp"
#include "forward/lookup/run_index.hpp"
#include "forward/wire/event_walker.hpp"

namespace hw {

// Gives the events of one block, passing over damage. Call it inside reading().
class BlockReader {
 public:
  // Throws Code::not_found if retention has taken the segment.
  BlockReader(const RunIndex::IndexedSegment& indexed, std::uint32_t block);

  std::optional<WireEvent> next();
  // Of the event just given.
  std::uint32_t position() const { return events_ - 1; }

  // Throws Code::corrupt if some was passed over.
  void check() const;
  const std::string& damage() const { return damage_; }

 private:
  bool open_next_frame();

  std::optional<SegmentReader> reader_;
  EventWalker walker_;
  std::uint32_t events_ = 0;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::string damage_;
};

}  // namespace hw
