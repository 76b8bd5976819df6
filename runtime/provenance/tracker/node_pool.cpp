#include "runtime/provenance/tracker/node_pool.hpp"

#include <utility>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {
namespace {

// Threads are numbered in turn, so that up to kArenas of them each have their own arena.
std::size_t thread_number() {
  static std::atomic<std::size_t> threads{0};
  thread_local const std::size_t number = threads++;
  return number;
}

}  // namespace

NodePool::Allocator::Allocator(NodePool& pool)
    : pool_(pool), arena_(pool.arenas_[thread_number() % kArenas]), lock_(arena_.mutex) {}

NodePool::Page& NodePool::Allocator::add_page(std::size_t bytes) {
  static_assert(size_class(129) == size_class(128) + 1);
  static_assert(size_class(kLargestSlot) == kOversize - 1);
  const std::size_t kind = size_class(bytes);
  while (kind != kOversize && size_class(bytes + 1) == kind) ++bytes;
  const std::size_t slots = kind == kOversize ? 1 : (kPageBytes - sizeof(Page)) / bytes;

  Page& page = *new (::operator new(sizeof(Page) + slots * bytes)) Page;
  page.owner = pool_.owner_.shared_from_this();
  page.arena = &arena_;
  page.slot_bytes = bytes;
  page.size_class = static_cast<std::uint16_t>(kind);
  page.slots = static_cast<std::uint16_t>(slots);
  page.move_to(arena_.open[kind]);
  ASAN_POISON_MEMORY_REGION(page.slot(0), slots * bytes);
  return page;
}

void NodePool::Page::move_to(Page*& list) {
  if (previous_next != nullptr) {
    *previous_next = next;
    if (next != nullptr) next->previous_next = previous_next;
  }
  next = std::exchange(list, this);
  previous_next = &list;
  if (next != nullptr) next->previous_next = &next;
}

void NodePool::Arena::free(AncestryNode& node, Page*& emptied) {
  if (pool->held_numbers_ && node.kind == NodeKind::input) {
    const std::lock_guard lock(pool->numbers_mutex_);
    pool->held_numbers_->erase(node);
  }
  Page& page = page_of(node);
  const std::uint32_t offset = node.page_offset - sizeof(Page);
  const std::uint32_t index =
      offset == 0 ? 0 : offset / static_cast<std::uint32_t>(page.slot_bytes);
  ASAN_POISON_MEMORY_REGION(&node, page.slot_bytes);
  page.taken[index / 64] &= ~(std::uint64_t{1} << index % 64);
  page.first_word = std::min<std::uint16_t>(page.first_word, index / 64);

  Page*& list = open[page.size_class];
  if (page.used-- == page.slots) page.move_to(list);
  if (page.used != 0) return;
  // The one page with room stays, so that a node made and freed in a loop costs no page.
  const bool spare =
      keeps_spares && page.size_class != kOversize && list == &page && page.next == nullptr;
  if (!spare) page.move_to(emptied);
}

void NodePool::Arena::for_each_page(const std::function<void(Page&)>& visit) {
  const auto walk = [&](Page* page) {
    while (page != nullptr) visit(*std::exchange(page, page->next));
  };
  for (Page* list : open) walk(list);
  walk(full);
}

void NodePool::free(std::span<AncestryNode* const> nodes) noexcept {
  Page* emptied = nullptr;
  for (auto node = nodes.begin(); node != nodes.end();) {
    Arena& arena = *page_of(**node).arena;
    const std::lock_guard lock(arena.mutex);
    for (; node != nodes.end() && page_of(**node).arena == &arena; ++node) {
      arena.free(**node, emptied);
    }
  }
  // After the locks are released, as deleting its last page may destroy a tracker and its arenas.
  delete_pages(emptied);
}

void NodePool::delete_pages(Page* list) noexcept {
  while (list != nullptr) {
    Page* page = std::exchange(list, list->next);
    page->~Page();
    ::operator delete(page);
  }
}

void NodePool::Arena::for_each_node(const std::function<void(const AncestryNode&)>& visit) {
  for_each_page([&](Page& page) {
    for (std::size_t index = 0; index < page.slots; ++index) {
      if ((page.taken[index / 64] >> index % 64 & 1) == 0) continue;
      visit(*reinterpret_cast<const AncestryNode*>(page.slot(index)));
    }
  });
}

void NodePool::for_each(const std::function<void(const AncestryNode&)>& visit) {
  for (Arena& arena : arenas_) {
    const std::lock_guard lock(arena.mutex);
    arena.for_each_node(visit);
  }
}

void NodePool::track_numbers() {
  std::array<std::unique_lock<std::mutex>, kArenas> locks;
  for (std::size_t i = 0; i < kArenas; ++i) locks[i] = std::unique_lock(arenas_[i].mutex);
  if (held_numbers_) return;
  auto numbers = std::make_unique<HeldNumbers>();
  for (Arena& arena : arenas_) {
    arena.for_each_node([&](const AncestryNode& node) {
      if (node.kind == NodeKind::input) numbers->insert(node);
    });
  }
  held_numbers_ = std::move(numbers);
}

std::size_t NodePool::bytes_held() {
  std::size_t bytes = 0;
  for (Arena& arena : arenas_) {
    const std::lock_guard lock(arena.mutex);
    arena.for_each_page([&](Page& page) { bytes += sizeof(Page) + page.slots * page.slot_bytes; });
  }
  return bytes;
}

std::uint64_t NodePool::rows_made(std::uint32_t stream) {
  std::uint64_t rows = 0;
  for (Arena& arena : arenas_) {
    const std::lock_guard lock(arena.mutex);
    if (stream < arena.rows.size()) rows += arena.rows[stream];
  }
  return rows;
}

void NodePool::close() noexcept {
  Page* emptied = nullptr;
  for (Arena& arena : arenas_) {
    const std::lock_guard lock(arena.mutex);
    arena.keeps_spares = false;
    arena.for_each_page([&](Page& page) {
      if (page.used == 0) page.move_to(emptied);
    });
  }
  delete_pages(emptied);
}

}  // namespace hw::tracker
