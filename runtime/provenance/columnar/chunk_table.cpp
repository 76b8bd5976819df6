#include "runtime/provenance/columnar/chunk_table.hpp"

namespace hw::engine {
namespace {

// A chunk that is still filling keeps its dead rows, so one that fills slowly is ended early.
constexpr std::size_t kEnoughRows = 1024;
constexpr std::size_t kEnoughWeight = std::size_t{128} << 10;
// A larger spare would count against whatever small rows came to live in it.
constexpr std::size_t kLargestSpare = std::size_t{512} << 10;

constexpr std::size_t kFewestRanked = 32;

bool is_full(const Chunk& chunk) {
  return chunk.size() >= kEnoughRows || chunk.weight >= kEnoughWeight;
}

bool is_worth_compacting(const Chunk& chunk) {
  const bool is_filling =
      (&chunk == chunk.store.young || &chunk == chunk.store.old) && !is_full(chunk);
  return !is_filling && chunk.membership == nullptr && 4 * chunk.dead_weight >= 3 * chunk.weight;
}

}  // namespace

ChunkTable::Ranks::Ranks(Refs survivors) {
  for (const Ref ref : survivors) slots[ref % kPageRows / 64] |= std::uint64_t{1} << ref % 64;
  for (std::size_t word = 1; word < slots.size(); ++word) {
    before[word] = before[word - 1] + count_dense_bits(slots[word - 1]);
  }
}

Chunk& ChunkTable::open_young(Store& store, Membership* membership) {
  if (store.young != nullptr && store.young->membership == membership && !is_full(*store.young)) {
    return *store.young;
  }
  if (store.young != nullptr) note_dead(*store.young, 0);  // it may now be worth compacting
  Chunk& chunk = add_chunk(store, true);
  give_page(chunk);
  chunk.membership = membership;
  if (membership != nullptr) ++membership->chunk_count;
  return *(store.young = &chunk);
}

Chunk& ChunkTable::open_for_adoption(Store& store) {
  Chunk& chunk = add_chunk(store, false);
  give_page(chunk);
  return chunk;
}

Chunk& ChunkTable::add_chunk(Store& store, bool may_reuse) {
  if (!may_reuse || store.spares.empty()) {
    store.chunks.push_back(std::make_unique<Chunk>(store));
  } else {
    store.chunks.push_back(std::move(store.spares.back()));
    store.spares.pop_back();
    spare_budget_ += store.chunks.back()->bytes;
    store.bytes += store.chunks.back()->bytes;
  }
  store.chunks.back()->position = store.chunks.size() - 1;
  return *store.chunks.back();
}

void ChunkTable::give_page(Chunk& chunk) {
  if (free_pages_.empty()) {
    chunk.page = static_cast<std::uint32_t>(pages_.size());
    pages_.extend(1);
  } else {
    chunk.page = free_pages_.back();
    free_pages_.pop_back();
  }
  pages_[chunk.page] = {&chunk, 0, 0};
}

void ChunkTable::sweep() {
  for (Chunk* chunk : unswept_) {
    chunk->awaits_sweep = false;
    if (chunk->dead_weight == chunk->weight || is_worth_compacting(*chunk)) evacuate(*chunk);
  }
  unswept_.clear();
}

void ChunkTable::evacuate(Chunk& chunk) {
  Store& store = chunk.store;
  if (store.young == &chunk) store.young = nullptr;
  if (store.old == &chunk) store.old = nullptr;
  if (!chunk.is_old()) move_page(chunk, chunk.page, 0, chunk.size());
  for (std::uint32_t first = 0; first < chunk.origins.size();) {
    const auto page = static_cast<std::uint32_t>(chunk.origins[first] / kPageRows);
    const std::uint32_t count = pages_[page].count;
    move_page(chunk, page, first, count);
    first += count;
  }
  discard(chunk);
}

void ChunkTable::move_page(const Chunk& from, std::uint32_t page, std::uint32_t first,
                           std::uint32_t count) {
  if (pages_[page].ranks != nullptr) ranks_.erase(page);
  survivors_.clear();
  const auto keep_unless_zero = [&](std::size_t row, std::size_t rows, bool is_zero) {
    if (is_zero) return;
    std::uint32_t* to = survivors_.extend(rows);
    std::iota(to, to + rows, row);
  };
  if (from.dead_weight < from.weight) {
    from.holds.for_each_run(first, count, [&](std::size_t row, std::size_t rows, bool is_unheld) {
      if (is_unheld) return from.pins.for_each_run(row, rows, keep_unless_zero);
      keep_unless_zero(row, rows, false);
    });
  }
  if (survivors_.empty()) return free_pages_.push_back(page);
  Store& store = from.store;
  if (store.old == nullptr || is_full(*store.old) ||
      store.old->size() + survivors_.size() > kPageRows) {
    store.old = &add_chunk(store, true);
  }
  pages_[page] = {store.old, static_cast<std::uint32_t>(store.old->size()),
                  static_cast<std::uint32_t>(survivors_.size())};
  store.old->append_survivors(from, survivors_);
  if (survivors_.size() < kFewestRanked) return;
  pages_[page].ranks =
      &ranks_.try_emplace(page, Refs(store.old->origins).last(survivors_.size())).first->second;
}

void ChunkTable::discard(Chunk& chunk) {
  Store& store = chunk.store;
  if (chunk.membership != nullptr) --chunk.membership->chunk_count;
  store.chunks.back()->position = chunk.position;
  std::swap(store.chunks[chunk.position], store.chunks.back());
  std::unique_ptr<Chunk> dead = std::move(store.chunks.back());
  store.chunks.pop_back();
  store.bytes -= dead->bytes;
  if (dead->is_adopted() || dead->bytes > std::min(spare_budget_, kLargestSpare)) return;
  spare_budget_ -= dead->bytes;
  dead->clear();
  store.spares.push_back(std::move(dead));
}

}  // namespace hw::engine
