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

  std::optional<wire::Event::Reader> next();
  const std::shared_ptr<const Words>& words() const { return walker_.words(); }

  // Throws Code::corrupt if some was passed over.
  void check() const;
  const std::string& damage() const { return damage_; }

 private:
  bool open_next_frame();

  std::optional<SegmentReader> reader_;
  EventWalker walker_;
  std::uint64_t position_;
  std::uint64_t end_;
  std::string damage_;
};

}  // namespace hw
