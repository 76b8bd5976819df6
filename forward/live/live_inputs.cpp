#include "forward/live/live_inputs.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kPageRows = 64;
constexpr std::size_t kSlackBytes = std::size_t{4} << 20;

std::size_t overhead_of(const InputBlock& block) {
  return sizeof block + block.columns.size() * sizeof(PackedCells) +
         block.ids.ranges.size() * sizeof(IdRange);
}

// Calls visit(page, bits) once for each page that has some of the ids.
template <class Visit>
void for_each_page(const Ids& ids, Visit&& visit) {
  InputId page{ids.stream, ids.partition, 0};
  std::uint64_t bits = 0;
  for (const IdRange& range : ids.ranges) {
    for (std::uint32_t done = 0, run = 0; done < range.count; done += run) {
      const std::uint64_t number = range.at(done);
      const std::uint64_t bit = number % kPageRows;
      if (bits != 0 && number - bit != page.number) visit(page, std::exchange(bits, 0));
      page.number = number - bit;
      run = range.stride == 1 ? std::min<std::uint64_t>(range.count - done, kPageRows - bit) : 1;
      bits |= ~std::uint64_t{0} >> (kPageRows - run) << bit;
    }
  }
  if (bits != 0) visit(page, bits);
}

}  // namespace

bool LiveInputs::add(const InputBlockPtr& block) {
  const std::uint32_t index = hold(block);
  std::uint32_t row = 0;
  std::size_t repeats = 0;
  auto hint = pages_.end();
  for_each_page(block->ids, [&](const InputId& key, std::uint64_t bits) {
    hint = pages_.try_emplace(hint, key);
    Page& page = hint++->second;
    const std::uint64_t fresh = bits & ~page.live;
    if (fresh != 0) page.pieces.push_back({bits, fresh, index, row});
    if (fresh != bits) repeats += std::popcount(bits ^ fresh);
    page.live |= bits;
    row += std::popcount(bits);
  });
  if (repeats > 0) release(index, repeats);
  return repeats == 0;
}

bool LiveInputs::remove(const Ids& ids) {
  bool all_live = true;
  auto hint = pages_.end();
  for_each_page(ids, [&](const InputId& key, std::uint64_t bits) {
    if (hint == pages_.end() || hint->first != key) hint = pages_.find(key);
    if (hint == pages_.end()) {
      all_live = false;
      return;
    }
    Page& page = hint->second;
    all_live &= (bits & ~page.live) == 0;
    page.live &= ~bits;
    for (std::size_t i = page.pieces.size(); i-- > 0 && bits != 0;) {
      Piece& piece = page.pieces[i];
      const std::uint64_t dying = piece.live & bits;
      if (dying == 0) continue;
      bits ^= dying;
      piece.live ^= dying;
      release(piece.block, std::popcount(dying));
      if (piece.live != 0) continue;
      piece = page.pieces.back();
      page.pieces.pop_back();
    }
    hint = page.live == 0 ? pages_.erase(hint) : std::next(hint);
  });
  return all_live;
}

LiveInputs::Row LiveInputs::find(const InputId& id) const {
  const std::uint64_t bit = id.number % kPageRows;
  const auto page = pages_.find({id.stream, id.partition, id.number - bit});
  return page == pages_.end() ? Row{} : row_of(page->second, static_cast<int>(bit));
}

LiveInputs::Row LiveInputs::row_of(const Page& page, int bit) const {
  const std::uint64_t mask = std::uint64_t{1} << bit;
  for (const Piece& piece : page.pieces) {
    if ((piece.live & mask) == 0) continue;
    return {&blocks_[piece.block].block,
            piece.first_row + std::popcount(piece.present & (mask - 1))};
  }
  return {};
}

// Rows may pack poorly even when fresh, so the measure is how much worse they have become.
bool LiveInputs::is_wasteful() const {
  return held_bytes_ > 4 * live_bytes_ * packed_ratio_ + kSlackBytes;
}

void LiveInputs::mark_packed() {
  packed_ratio_ = std::max<std::size_t>(1, held_bytes_ / (live_bytes_ + kSlackBytes / 64));
}

std::uint32_t LiveInputs::hold(const InputBlockPtr& block) {
  if (free_blocks_.empty()) {
    blocks_.emplace_back();
    free_blocks_.push_back(blocks_.size() - 1);
  }
  if (messages_[block->message.get()]++ == 0) held_bytes_ += block->message->bytes_held();
  const std::uint32_t index = free_blocks_.back();
  free_blocks_.pop_back();
  const std::size_t rows = block->ids.count;
  blocks_[index] = {block, rows, 1 + block->cell_bytes / rows};
  size_ += rows;
  live_bytes_ += rows * blocks_[index].row_bytes;
  held_bytes_ += overhead_of(*block);
  return index;
}

void LiveInputs::release(std::uint32_t block, std::size_t rows) {
  Held& held = blocks_[block];
  size_ -= rows;
  live_bytes_ -= rows * held.row_bytes;
  held.live -= rows;
  if (held.live > 0) return;

  const InputBlockPtr dead = std::move(held.block);
  held_bytes_ -= overhead_of(*dead);
  if (--messages_[dead->message.get()] == 0) {
    held_bytes_ -= dead->message->bytes_held();
    messages_.erase(dead->message.get());
  }
  free_blocks_.push_back(block);
}

}  // namespace hw
