#pragma once

#include <algorithm>

#include "runtime/provenance/columnar/segment.hpp"

namespace hw::engine {

// Finds rows by reference, and gives back the memory of dead ones as a generational collector
// would: most segments die whole, and the survivors of the rest move to old segments.
class Pages {
 public:
  // Up to `spare_bytes` of dead segments are kept for reuse, which saves their page faults.
  explicit Pages(std::size_t spare_bytes) : spare_budget_(spare_bytes) {}

  Place locate(Ref ref) const {
    const Page& page = pages_[ref / kPageRows];
    if (page.count == 0) return {page.segment, static_cast<std::uint32_t>(ref % kPageRows)};
    const Ref* origins = page.segment->origins.data();
    const Ref* found =
        std::lower_bound(origins + page.first, origins + page.first + page.count, ref);
    return {page.segment, static_cast<std::uint32_t>(found - origins)};
  }

  // The store's young segment, with room for at least one row.
  Segment& open_young(Store& store);

  // Notes that rows of this weight have neither holds nor pins.
  void bury(Segment& segment, std::size_t weight) {
    segment.dead_weight += weight;
    if (!segment.awaits_sweep) unswept_.push_back(&segment);
    segment.awaits_sweep = true;
  }

  // Frees or compacts the segments that rows were buried in. Moves rows.
  void sweep();

 private:
  struct Page {
    Segment* segment;
    std::uint32_t first;  // its survivors in an old segment; none while it is young
    std::uint32_t count;
  };

  Segment& new_segment(Store& store);
  void evacuate(Segment& segment);
  void move_page(const Segment& from, std::uint32_t page, std::uint32_t first, std::uint32_t end);
  void discard(Segment& segment);

  Buffer<Page> pages_;
  Buffer<std::uint32_t> free_pages_;
  Buffer<Segment*> unswept_;
  Buffer<std::uint32_t> survivors_;
  std::size_t spare_budget_;
};

}  // namespace hw::engine
