#include "runtime/provenance/columnar/ancestry.hpp"

#include <numeric>

namespace hw::engine {

Store& Ancestry::add_store(Store::Kind kind, const Stream& stream, std::size_t rank,
                           std::uint32_t partition) {
  Store& store = stores_.emplace_back();
  store.kind = kind;
  store.stream = &stream;
  store.partition = partition;
  store.rank = rank;
  if (kind == Store::Kind::step) store.next_step_number = first_step_number_;
  if (kind != Store::Kind::link) store.types = types_of(stream);
  store.has_text = std::any_of(store.types.begin(), store.types.end(), has_offsets);
  return store;
}

void Ancestry::add(Store& store, const NewRows& source, Selection rows, const ParentLists& parents,
                   Ref* refs) {
  hold(parents.refs);
  for (std::size_t done = 0; done < rows.size();) {
    Segment& segment = pages_.open_young(store);
    const std::size_t count = std::min(rows.size() - done, kPageRows - segment.size());
    std::iota(refs + done, refs + done + count, Ref{segment.page} * kPageRows + segment.size());
    if (store.kind != Store::Kind::input) {
      for (std::size_t i = done; i < done + count; ++i) {
        segment.parents.refs.append(parents.of(i));
        segment.parents.end_row();
      }
    }
    segment.append(source, rows.subspan(done, count));
    done += count;
  }
}

void Ancestry::hold(Refs refs) {
  for (const Ref ref : refs) {
    const auto [segment, row] = locate(ref);
    ++segment->holds[row];
  }
}

void Ancestry::release(Refs refs) {
  if (batches_under_way_ > 0) return deferred_.append(refs);
  work_.push_back(refs);
  while (!work_.empty()) {
    Refs rest = work_.back();
    work_.pop_back();
    while (!rest.empty()) rest = rest.subspan(release_in_page(rest));
  }
  pages_.sweep();
}

// Releases the first row and perhaps more of its page, and returns how many.
std::size_t Ancestry::release_in_page(Refs refs) {
  const auto [segment, row] = locate(refs[0]);
  Store& store = segment->store;
  if (store.kind != Store::Kind::input || store.has_text || segment->is_old() ||
      !segment->pins.empty()) {
    if (--segment->holds[row] == 0) let_go(*segment, row);
    return 1;
  }
  // Most rows end here, where a death is only a matter of counting.
  const Ref page_start = refs[0] - row;
  std::uint32_t* holds = segment->holds.data();
  const std::span<const std::uint8_t> announced = segment->announced;
  std::size_t count = 0;
  std::size_t dead = 0;
  for (; count < refs.size() && refs[count] - page_start < kPageRows; ++count) {
    const std::size_t slot = refs[count] - page_start;
    if (--holds[slot] != 0) continue;
    ++dead;
    if (slot < announced.size() && announced[slot] != Segment::kUnannounced) {
      store.expired.push_back(segment->number(slot));
    }
  }
  if (dead > 0) pages_.bury(*segment, segment->weight_of(0, dead));
  return count;
}

void Ancestry::let_go(Segment& segment, std::uint32_t row) {
  if (segment.is_announced(row)) segment.store.expired.push_back(segment.number(row));
  const Refs parents = segment.parents_of(row);
  if (segment.is_pinned(row)) {
    pin(parents);
  } else {
    pages_.bury(segment, segment.weight_of(row, 1));
  }
  if (!parents.empty()) work_.push_back(parents);
}

void Ancestry::pin(Refs refs) {
  for (const Ref ref : refs) {
    const auto [segment, row] = locate(ref);
    ++segment->at(segment->pins, row);
  }
}

void Ancestry::unpin(Refs refs) {
  work_.push_back(refs);
  while (!work_.empty()) {
    const Refs next = work_.back();
    work_.pop_back();
    for (const Ref ref : next) {
      const auto [segment, row] = locate(ref);
      // A row pins its parents only once it has stopped holding them.
      if (--segment->pins[row] != 0 || segment->holds[row] != 0) continue;
      pages_.bury(*segment, segment->weight_of(row, 1));
      if (const Refs parents = segment->parents_of(row); !parents.empty()) work_.push_back(parents);
    }
  }
  pages_.sweep();
}

void Ancestry::end_batch() {
  if (--batches_under_way_ > 0 || deferred_.empty()) return;
  release(deferred_);
  deferred_.clear();
}

}  // namespace hw::engine
