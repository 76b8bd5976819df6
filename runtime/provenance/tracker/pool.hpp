#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <span>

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
class Pool {
  struct Arena;
  struct Page;

 public:
  // Locks this thread's arena, for as many nodes as the caller has to make. Nothing may be
  // released meanwhile.
  class Writer {
   public:
    explicit Writer(Pool& pool);
    Node& make(std::size_t bytes);

   private:
    Page& add_page(std::size_t bytes);

    Pool& pool_;
    Arena& arena_;
    std::lock_guard<std::mutex> lock_;
  };

  explicit Pool(Tracker& owner) : owner_(owner) {}

  // Each page keeps its tracker alive, so that a handle can outlive its owner's interest.
  static const std::shared_ptr<Tracker>& owner_of(const Node& node) { return page_of(node).owner; }
  // The nodes may be of several pools.
  static void free(std::span<Node* const> nodes) noexcept;

  // Visits every node that has not been freed, dying ones too.
  void for_each(const std::function<void(const Node&)>& visit);
  std::size_t bytes_held();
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
    Page** link = nullptr;  // what points at it
    std::size_t slot_bytes = 0;
    std::uint16_t size_class = 0;
    std::uint16_t slots = 0;
    std::uint16_t used = 0;
    std::uint16_t first_word = 0;  // no earlier word of `taken` has a zero bit
    std::array<std::uint64_t, kPageBytes / kSmallestSlot / 64> taken{};

    char* slot(std::size_t index) { return reinterpret_cast<char*>(this + 1) + index * slot_bytes; }
    void move_to(Page*& list);
  };

  struct alignas(64) Arena {
    std::mutex mutex;
    std::array<Page*, kOversize + 1> open{};  // by size class
    Page* full = nullptr;
    bool keeps_spares = true;

    void free(Node& node, Page*& emptied);
    void for_each_page(const std::function<void(Page&)>& visit);
  };

  // Classes are 8 bytes apart up to 128 bytes, and then four to each doubling.
  static constexpr std::size_t size_class(std::size_t bytes) {
    if (bytes <= 128) return (std::max(bytes, kSmallestSlot) + 7) / 8;
    if (bytes > kLargestSlot) return kOversize;
    const std::size_t shift = std::bit_width(bytes - 1) - 3;
    return 4 * shift + ((bytes - 1) >> shift) - 7;
  }

  static Page& page_of(const Node& node) {
    return *reinterpret_cast<Page*>(handle_of(node) - node.page_offset);
  }
  static void delete_pages(Page* list) noexcept;

  Tracker& owner_;
  std::array<Arena, kArenas> arenas_;
};

inline Node& Pool::Writer::make(std::size_t bytes) {
  Page* open = arena_.open[size_class(bytes)];
  Page& page = open != nullptr ? *open : add_page(bytes);
  while (~page.taken[page.first_word] == 0) ++page.first_word;
  std::uint64_t& word = page.taken[page.first_word];
  char* slot = page.slot(page.first_word * 64 + std::countr_one(word));
  word |= word + 1;
  if (++page.used == page.slots) page.move_to(arena_.full);

  ASAN_UNPOISON_MEMORY_REGION(slot, bytes);
  Node* node = new (slot) Node;
  node->page_offset = static_cast<std::uint16_t>(slot - reinterpret_cast<char*>(&page));
  return *node;
}

}  // namespace hw::tracker
