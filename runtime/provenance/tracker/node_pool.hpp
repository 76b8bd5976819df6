#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <vector>

#include "runtime/provenance/tracker/held_numbers.hpp"
#include "runtime/provenance/tracker/node.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

namespace hw::tracker {

class Tracker;

// The memory of one tracker's nodes: pages of equal slots. Slots are taken in address order, so a
// batch is written in sequence, and a page goes back to the allocator with its last node.
class NodePool {
  struct Arena;
  struct Page;

 public:
  // Locks this thread's arena, for as many nodes as the caller has to make. Nothing may be
  // released meanwhile.
  class Allocator {
   public:
    explicit Allocator(NodePool& pool);
    AncestryNode& make(std::size_t bytes);
    // Counts rows that have been made of a stream. The arena's lock spares it an atomic count.
    void count_rows(std::uint32_t stream, std::size_t rows) {
      if (stream >= arena_.rows.size()) arena_.rows.resize(stream + 1);
      arena_.rows[stream] += rows;
    }
    // Whether `track_numbers` has been called. It cannot change while the allocator lives.
    bool tracks_numbers() const { return pool_.held_numbers_ != nullptr; }
    // If it has: calls `use` with the numbers, under their lock.
    template <class Use>
    void with_held_numbers(const Use& use) {
      const std::lock_guard lock(pool_.numbers_mutex_);
      use(*pool_.held_numbers_);
    }

   private:
    Page& add_page(std::size_t bytes);

    NodePool& pool_;
    Arena& arena_;
    std::lock_guard<std::mutex> lock_;
  };

  explicit NodePool(Tracker& owner) : owner_(owner) {
    for (Arena& arena : arenas_) arena.pool = this;
  }

  // Each page keeps its tracker alive, so that handles stay safe after the tracker is closed.
  static const std::shared_ptr<Tracker>& owner_of(const AncestryNode& node) {
    return page_of(node).owner;
  }
  // The nodes may be of several pools.
  static void free(std::span<AncestryNode* const> nodes) noexcept;

  // Starts to keep the numbers of the inputs that are held, beginning with those made so far. Until
  // some number fails to ascend, none can repeat, and this cost is spared.
  void track_numbers();

  // Visits every node that has not been freed, even if its count is zero.
  void for_each(const std::function<void(const AncestryNode&)>& visit);
  std::size_t bytes_held();
  std::uint64_t rows_made(std::uint32_t stream);
  // Keeps no spare pages from now on.
  void close() noexcept;

 private:
  static constexpr std::size_t kArenas = 8;
  static constexpr std::size_t kPageBytes = 32 << 10;
  static constexpr std::size_t kSmallestSlot = 32;
  static constexpr std::size_t kLargestSlot = 4096;  // a larger node gets a page to itself
  static constexpr std::size_t kOversize = 37;       // the size class of those

  struct alignas(16) Page {
    std::shared_ptr<Tracker> owner;
    Arena* arena = nullptr;
    Page* next = nullptr;
    Page** previous_next = nullptr;  // the pointer in its list that points at it
    std::size_t slot_bytes = 0;
    std::uint16_t size_class = 0;
    std::uint16_t slots = 0;
    std::uint16_t used = 0;
    std::uint16_t first_word = 0;  // no earlier word of `taken` has a zero bit
    std::array<std::uint64_t, kPageBytes / kSmallestSlot / 64> taken{};  // a bit for each slot

    char* slot(std::size_t index) { return reinterpret_cast<char*>(this + 1) + index * slot_bytes; }
    void move_to(Page*& list);
  };

  // The pages of some of the threads.
  struct alignas(64) Arena {
    std::mutex mutex;
    NodePool* pool = nullptr;
    std::array<Page*, kOversize + 1> open{};  // by size class: the pages that have a free slot
    Page* full = nullptr;
    bool keeps_spares = true;
    std::vector<std::uint64_t> rows;  // by stream: how many have been made

    void free(AncestryNode& node, Page*& emptied);
    void for_each_node(const std::function<void(const AncestryNode&)>& visit);
    void for_each_page(const std::function<void(Page&)>& visit);
  };

  // Classes are 8 bytes apart up to 128 bytes, and then four to each doubling.
  static constexpr std::size_t size_class(std::size_t bytes) {
    if (bytes <= 128) return (std::max(bytes, kSmallestSlot) + 7) / 8;
    if (bytes > kLargestSlot) return kOversize;
    const std::size_t shift = std::bit_width(bytes - 1) - 3;
    return 4 * shift + ((bytes - 1) >> shift) - 7;
  }

  static Page& page_of(const AncestryNode& node) {
    return *reinterpret_cast<Page*>(handle_of(node) - node.page_offset);
  }
  static void delete_pages(Page* list) noexcept;

  Tracker& owner_;
  std::array<Arena, kArenas> arenas_;
  std::unique_ptr<HeldNumbers> held_numbers_;  // set while all the arenas are locked
  std::mutex numbers_mutex_;                   // taken after an arena's
};

inline AncestryNode& NodePool::Allocator::make(std::size_t bytes) {
  Page* open = arena_.open[size_class(bytes)];
  Page& page = open != nullptr ? *open : add_page(bytes);
  while (~page.taken[page.first_word] == 0) ++page.first_word;
  std::uint64_t& word = page.taken[page.first_word];
  char* slot = page.slot(page.first_word * 64 + std::countr_one(word));
  word |= word + 1;
  if (++page.used == page.slots) page.move_to(arena_.full);

  ASAN_UNPOISON_MEMORY_REGION(slot, bytes);
  AncestryNode* node = new (slot) AncestryNode;
  node->page_offset = static_cast<std::uint16_t>(slot - reinterpret_cast<char*>(&page));
  return *node;
}

}  // namespace hw::tracker
