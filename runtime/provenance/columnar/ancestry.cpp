#include "runtime/provenance/columnar/ancestry.hpp"

#include <limits>

#include "runtime/base/error.hpp"

namespace hw::engine {
namespace {

template <class Visit>
void for_each_number_range(const Chunk& chunk, std::size_t first, std::size_t count, Visit visit) {
  const RowNumbers numbers = chunk.numbers();
  if (chunk.has_consecutive_numbers()) return visit(NumberRange{numbers[first], count});
  for (std::size_t row = first; row < first + count; ++row) visit(NumberRange{numbers[row], 1});
}

void note_stored(const Chunk& chunk, std::size_t first, std::size_t count) {
  Store& store = chunk.store;
  if (store.kind != Store::Kind::input) return;
  std::uint64_t greatest = store.greatest_number;
  for_each_number_range(chunk, first, count, [&](NumberRange numbers) {
    greatest = std::max(greatest, numbers.first + (numbers.count - 1));
  });
  store.greatest_number = greatest;
  if (!store.held_numbers) return;
  for_each_number_range(chunk, first, count,
                        [&](NumberRange numbers) { store.held_numbers->add(numbers); });
}

// Those of consecutive rows lie end to end. There are none in an input, or in a row whose parents
// are in a membership.
Refs listed_parents(const Chunk& chunk, std::size_t first, std::size_t count) {
  const Lists<Ref>& parents = chunk.parents;
  if (parents.ends.empty()) return {};
  return {parents.items.data() + parents.start(first),
          parents.ends[first + count - 1] - parents.start(first)};
}

}  // namespace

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

Store& Ancestry::add_chain_store(const Stream& stream, std::size_t rank) {
  Store& store = add_store(Store::Kind::link, stream, rank);
  store.is_chain = true;
  store.next_step_number = 0;
  return store;
}

void sort_chain(std::span<RowLocation> links) {
  std::ranges::sort(links, {}, [](RowLocation at) { return at.chunk->numbers()[at.row]; });
}

std::size_t Ancestry::bytes_held() const {
  std::size_t bytes = deferred_.size() * sizeof(RefRun) + chunks_.bytes_held();
  for (const Store& store : stores_) bytes += store.bytes;
  for (const ClosedPane& pane : closed_) bytes += pane.membership->bytes_held();
  return bytes;
}

void list_held_numbers(const Store& store, LiveSet& into) {
  for (const auto& chunk : store.chunks) {
    chunk->holds.for_each_run(0, chunk->size(), [&](auto first, auto count, bool is_unheld) {
      if (is_unheld) return;
      for_each_number_range(*chunk, first, count, [&](NumberRange numbers) { into.add(numbers); });
    });
  }
}

bool is_held(Store& store, std::uint64_t number) {
  if (number > store.greatest_number) return false;
  if (!store.held_numbers) {
    list_held_numbers(store, *(store.held_numbers = std::make_unique<LiveSet>()));
  }
  return store.held_numbers->contains_any({number, 1});
}

template <class AddParents>
void Ancestry::store_rows(Store& store, const NewRows& source, Selection rows,
                          Membership* membership, Buffer<RefRun>& added, AddParents add_parents) {
  for (std::size_t done = 0; done < rows.size();) {
    Chunk& chunk = chunks_.open_young(store, membership);
    const std::size_t first = chunk.size();
    const std::size_t count = std::min(rows.size() - done, kPageRows - first);
    add_parents(chunk, done, count);
    chunk.append(source, rows.subspan(done, count));
    note_stored(chunk, first, count);
    append_run(added, {Ref{chunk.page} * kPageRows + first, static_cast<std::uint32_t>(count)});
    done += count;
  }
}

void Ancestry::add(Store& store, const NewRows& source, Selection rows, const Lists<Ref>& parents,
                   Buffer<RefRun>& added) {
  hold(parents.items);
  store_rows(store, source, rows, nullptr, added, [&](Chunk& chunk, auto first, auto count) {
    if (store.kind == Store::Kind::input) return;
    for (std::size_t i = first; i < first + count; ++i) {
      chunk.parents.items.append(parents.of(i));
      chunk.parents.end_list();
    }
    if (chunk.parents.items.size() > std::numeric_limits<std::uint32_t>::max()) {
      fail(Code::limit, "a few rows of {} have more than 2^32 parents", store.stream->name);
    }
  });
}

void Ancestry::add(Store& store, const NewRows& source, Selection rows, Membership& membership,
                   Selection groups, Buffer<RefRun>& added) {
  store_rows(store, source, rows, &membership, added, [&](Chunk& chunk, auto first, auto count) {
    append(chunk.groups, groups.data(), rows.subspan(first, count));
  });
}

Ref Ancestry::add_to_chain(Store& store, Refs parents) {
  link_parents_.clear();
  link_parents_.items.append(parents);
  link_parents_.end_list();
  added_link_.clear();
  add(store, {.numbers = {nullptr, (*store.next_step_number)++}}, first_rows(1), link_parents_,
      added_link_);
  return added_link_[0].first;
}

void Ancestry::adopt(Store& store, const NewRows& inputs, std::size_t count,
                     Buffer<RefRun>& added) {
  Chunk& chunk = chunks_.open_for_adoption(store);
  chunk.adopt(inputs, count);
  note_stored(chunk, 0, count);
  added.push_back({Ref{chunk.page} * kPageRows, static_cast<std::uint32_t>(count)});
}

void Ancestry::hold(Refs refs) {
  for_each_run(refs, [&](RefRun run) { hold(RefRuns(&run, 1)); });
}

void Ancestry::hold(RefRuns runs) {
  for (const RefRun& run : runs) {
    const auto [chunk, row] = locate(run.first);
    chunk->holds.increment(row, run.count);
  }
}

void Ancestry::release(Refs refs) {
  if (batches_under_way_ > 0) {
    return for_each_run(refs, [&](RefRun run) { deferred_.push_back(run); });
  }
  work_.push_back(refs);
  finish_releases();
}

void Ancestry::release(RefRuns runs) {
  if (batches_under_way_ > 0) return deferred_.append(runs);
  for (const RefRun& run : runs) release_run(run);
  finish_releases();
}

void Ancestry::end_batch() {
  if (--batches_under_way_ > 0 || deferred_.empty()) return;
  release(deferred_);
  deferred_.clear();
}

void Ancestry::release_run(RefRun run) {
  const RowLocation at = locate(run.first);
  const std::size_t unheld = at.chunk->holds.decrement(at.row, run.count);
  if (unheld == 0) return;
  if (unheld == run.count) return on_last_hold(*at.chunk, at.row, run.count);
  at.chunk->holds.for_each_run(at.row, run.count, [&](auto first, auto count, bool is_unheld) {
    if (is_unheld) on_last_hold(*at.chunk, first, count);
  });
}

void Ancestry::finish_releases() {
  while (!work_.empty()) {
    const Refs next = work_.back();
    work_.pop_back();
    for_each_run(next, [&](RefRun run) { release_run(run); });
  }
  chunks_.sweep();
}

void Ancestry::on_last_hold(Chunk& chunk, std::size_t first, std::size_t count) {
  Store& store = chunk.store;
  if (store.announced != nullptr || store.held_numbers) {
    for_each_number_range(chunk, first, count, [&](NumberRange numbers) {
      if (store.announced != nullptr) store.announced->expire(numbers);
      if (store.held_numbers) store.held_numbers->remove(numbers);
    });
  }
  // A row that is only pinned stops holding its parents, and pins them instead.
  chunk.pins.for_each_run(first, count, [&](auto row, auto rows, bool is_unpinned) {
    if (is_unpinned) return chunks_.note_dead(chunk, chunk.weight_of(row, rows));
    pin(listed_parents(chunk, row, rows));
  });
  if (const Refs parents = listed_parents(chunk, first, count); !parents.empty()) {
    work_.push_back(parents);
  }
}

void Ancestry::pin(Refs refs) {
  for_each_run(refs, [&](RefRun run) { pin_run(run); });
}

void Ancestry::pin_run(RefRun run) {
  const auto [chunk, row] = locate(run.first);
  chunk->pins.increment(row, run.count);
}

void Ancestry::unpin(Refs refs) {
  work_.push_back(refs);
  finish_unpins();
  unpin_unused_panes();
}

void Ancestry::unpin_run(RefRun run) {
  const RowLocation at = locate(run.first);
  Chunk& chunk = *at.chunk;
  const auto free_unless_held = [&](std::size_t first, std::size_t count, bool is_unheld) {
    if (!is_unheld) return;
    chunks_.note_dead(chunk, chunk.weight_of(first, count));
    const Refs parents = listed_parents(chunk, first, count);
    if (!parents.empty()) work_.push_back(parents);
  };
  if (chunk.pins.decrement(at.row, run.count) == 0) return;
  chunk.pins.for_each_run(at.row, run.count, [&](auto first, auto count, bool is_unpinned) {
    if (is_unpinned) chunk.holds.for_each_run(first, count, free_unless_held);
  });
}

void Ancestry::finish_unpins() {
  while (!work_.empty()) {
    const Refs next = work_.back();
    work_.pop_back();
    for_each_run(next, [&](RefRun run) { unpin_run(run); });
  }
  chunks_.sweep();
}

}  // namespace hw::engine
