#pragma once

#include <algorithm>

#include <unordered_map>
#include "runtime/base/bitmap.hpp"
#include "runtime/provenance/columnar/chunk.hpp"

namespace hw::engine {

// Finds rows by reference, and gives back the memory of dead ones as a generational collector
// would: most chunks die whole, and the survivors of the rest are copied to old chunks.
class ChunkTable {
 public:
  // Up to `spare_bytes` of dead chunks are kept for reuse, which saves their page faults.
  explicit ChunkTable(std::size_t spare_bytes) : spare_budget_(spare_bytes) {}

  // The rows of a run that is alive lie side by side, in an old chunk too.
  RowLocation locate(Ref ref) const {
    const Page& page = pages_[ref / kPageRows];
    if (page.count == 0) return {page.chunk, static_cast<std::uint32_t>(ref % kPageRows)};
    if (page.ranks != nullptr) return {page.chunk, page.first + page.ranks->of(ref % kPageRows)};
    const Ref* origins = page.chunk->origins.data();
    const Ref* found =
        std::lower_bound(origins + page.first, origins + page.first + page.count, ref);
    return {page.chunk, static_cast<std::uint32_t>(found - origins)};
  }

  // A young chunk with room for a row whose parents are in `membership`, or are listed if NULL.
  Chunk& open_young(Store& store, Membership* membership);
  // An empty young chunk that will take no rows but those it adopts.
  Chunk& open_for_adoption(Store& store);

  // Notes that rows of this weight have neither holds nor pins.
  void note_dead(Chunk& chunk, std::size_t weight) {
    chunk.dead_weight += weight;
    if (!chunk.awaits_sweep) unswept_.push_back(&chunk);
    chunk.awaits_sweep = true;
  }

  // Frees or compacts the chunks in which rows have died. Moves rows.
  void sweep();
  // Beside that of the chunks.
  std::size_t bytes_held() const { return ranks_.size() * sizeof(Ranks); }

 private:
  // Where a page has many survivors, this saves searching for one among them.
  struct Ranks {
    explicit Ranks(Refs survivors);
    // How many survivors have an earlier slot.
    std::uint32_t of(std::size_t slot) const {
      return before[slot / 64] +
             count_dense_bits(slots[slot / 64] & ((std::uint64_t{1} << slot % 64) - 1));
    }

    std::array<std::uint64_t, kPageRows / 64> slots{};   // bits
    std::array<std::uint16_t, kPageRows / 64> before{};  // by word of those
  };

  struct Page {
    Chunk* chunk;
    std::uint32_t first;  // its survivors in an old chunk; none while it is young
    std::uint32_t count;
    const Ranks* ranks = nullptr;
  };

  Chunk& add_chunk(Store& store, bool may_reuse);
  void give_page(Chunk& chunk);
  void evacuate(Chunk& chunk);
  void move_page(const Chunk& from, std::uint32_t page, std::uint32_t first, std::uint32_t count);
  void discard(Chunk& chunk);

  Buffer<Page> pages_;
  std::unordered_map<std::uint32_t, Ranks> ranks_;  // by page
  Buffer<std::uint32_t> free_pages_;
  Buffer<Chunk*> unswept_;
  Buffer<std::uint32_t> survivors_;
  std::size_t spare_budget_;
};

}  // namespace hw::engine
