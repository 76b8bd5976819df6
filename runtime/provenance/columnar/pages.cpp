#include "runtime/provenance/columnar/pages.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kFullWeight = std::size_t{128} << 10;

bool is_full(const Segment& segment) {
  return segment.size() >= kPageRows || segment.weight >= kFullWeight;
}

}  // namespace

Segment& Pages::open_young(Store& store) {
  if (store.young != nullptr && !is_full(*store.young)) return *store.young;
  Segment& segment = new_segment(store);
  if (free_pages_.empty()) {
    segment.page = static_cast<std::uint32_t>(pages_.size());
    pages_.extend(1);
  } else {
    segment.page = free_pages_.back();
    free_pages_.pop_back();
  }
  pages_[segment.page] = {&segment, 0, 0};
  store.young = &segment;
  return segment;
}

Segment& Pages::new_segment(Store& store) {
  if (store.spares.empty()) {
    store.segments.push_back(std::make_unique<Segment>(store));
  } else {
    store.segments.push_back(std::move(store.spares.back()));
    store.spares.pop_back();
    spare_budget_ += store.segments.back()->bytes;
    store.bytes += store.segments.back()->bytes;
  }
  store.segments.back()->place = store.segments.size() - 1;
  return *store.segments.back();
}

void Pages::sweep() {
  for (Segment* segment : unswept_) {
    segment->awaits_sweep = false;
    const Store& store = segment->store;
    // One that is still filling would only be opened again at once.
    const bool is_filling = (segment == store.young || segment == store.old) && !is_full(*segment);
    if (segment->dead_weight == segment->weight ||
        (!is_filling && 4 * segment->dead_weight >= 3 * segment->weight)) {
      evacuate(*segment);
    }
  }
  unswept_.clear();
}

void Pages::evacuate(Segment& segment) {
  Store& store = segment.store;
  if (store.young == &segment) store.young = nullptr;
  if (store.old == &segment) store.old = nullptr;
  if (!segment.is_old()) move_page(segment, segment.page, 0, segment.size());
  for (std::uint32_t first = 0; first < segment.origins.size();) {
    const auto page = static_cast<std::uint32_t>(segment.origins[first] / kPageRows);
    const std::uint32_t end = first + pages_[page].count;
    move_page(segment, page, first, end);
    first = end;
  }
  discard(segment);
}

void Pages::move_page(const Segment& from, std::uint32_t page, std::uint32_t first,
                      std::uint32_t end) {
  survivors_.clear();
  if (from.dead_weight < from.weight) {
    for (std::uint32_t row = first; row < end; ++row) {
      if (from.holds[row] != 0 || from.is_pinned(row)) survivors_.push_back(row);
    }
  }
  if (survivors_.empty()) return free_pages_.push_back(page);
  Store& store = from.store;
  if (store.old == nullptr || is_full(*store.old)) store.old = &new_segment(store);
  pages_[page] = {store.old, static_cast<std::uint32_t>(store.old->size()),
                  static_cast<std::uint32_t>(survivors_.size())};
  store.old->adopt(from, survivors_);
}

void Pages::discard(Segment& segment) {
  Store& store = segment.store;
  store.segments.back()->place = segment.place;
  std::swap(store.segments[segment.place], store.segments.back());
  std::unique_ptr<Segment> dead = std::move(store.segments.back());
  store.segments.pop_back();
  store.bytes -= dead->bytes;
  // An outsized one would count against whatever small rows came to live in it.
  if (dead->bytes > spare_budget_ || dead->bytes > 4 * kFullWeight) return;
  spare_budget_ -= dead->bytes;
  dead->clear();
  store.spares.push_back(std::move(dead));
}

}  // namespace hw::engine
