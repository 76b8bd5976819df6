#include "runtime/provenance/columnar/ancestry.hpp"

// A window's rows start out with a group of its Membership in place of a list of parents, and the
// membership's own holds stand in for theirs. Most such rows die before the call that made them
// ends, and then their members are never looked up. The others get lists and counts of their own.
namespace hw::engine {
namespace {

constexpr std::size_t kMostClosedPanes = 8;
constexpr std::size_t kMostSpareMemberships = 2;

// The rows that look their parents up in one membership.
struct Dependents {
  Dependents(const Store& store, const Membership& membership) {
    for (const auto& chunk : store.chunks) {
      if (chunk->membership != &membership) continue;
      chunks.push_back(chunk.get());
      for (std::size_t row = 0; row < chunk->size(); ++row) {
        if (chunk->is_alive(row)) live_groups.push_back(chunk->groups[row]);
        any_is_held |= chunk->holds[row] != 0;
      }
    }
  }

  Buffer<Chunk*> chunks;
  Buffer<std::uint32_t> live_groups;
  bool any_is_held = false;
};

}  // namespace

std::unique_ptr<Membership> Ancestry::new_membership() {
  if (spare_memberships_.empty()) return std::make_unique<Membership>();
  std::unique_ptr<Membership> membership = std::move(spare_memberships_.back());
  spare_memberships_.pop_back();
  return membership;
}

void Ancestry::recycle(std::unique_ptr<Membership> membership) {
  if (spare_memberships_.size() == kMostSpareMemberships ||
      membership->bytes_held() > spare_bytes_ / kMostSpareMemberships) {
    return;
  }
  membership->clear();
  spare_memberships_.push_back(std::move(membership));
}

Refs Ancestry::members_of(RowLocation at) {
  Membership& membership = *at.chunk->membership;
  if (!membership.has_index()) {
    membership.index(Dependents(at.chunk->store, membership).live_groups);
  }
  return membership.members_of(at.chunk->groups[at.row]);
}

void Ancestry::close(std::unique_ptr<Membership> membership, Store& store) {
  if (membership->chunk_count == 0) {
    release(membership->rows());
    return recycle(std::move(membership));
  }
  closed_.push_back({std::move(membership), &store});
  if (closed_.size() > kMostClosedPanes) release_closed();
}

// The last first, since its members may be the rows that keep an earlier one's.
void Ancestry::release_closed() {
  for (; !closed_.empty(); closed_.pop_back()) {
    ClosedPane& pane = closed_.back();
    Membership& membership = *pane.membership;
    const Dependents rows(*pane.store, membership);
    // Where most groups became results that wait to be pulled, all members can wait with them.
    const bool stays = !rows.any_is_held && 2 * rows.live_groups.size() >= membership.group_count();
    if (stays) {
      for (const RefRun& run : membership.rows()) pin_run(run);
    } else {
      for (Chunk* chunk : rows.chunks) list_parents(*chunk);
    }
    release(membership.rows());
    if (stays) {
      pane.bytes = membership.bytes_held();
      pane.store->bytes += pane.bytes;
      pinned_.push_back(std::move(pane));
    } else {
      recycle(std::move(pane.membership));
    }
  }
}

void Ancestry::list_parents(Chunk& chunk) {
  Lists<Ref> parents;
  for (std::uint32_t row = 0; row < chunk.size(); ++row) {
    const Refs members = chunk.is_alive(row) ? members_of({&chunk, row}) : Refs();
    if (chunk.holds[row] != 0) {
      hold(members);
    } else {
      pin(members);
    }
    parents.items.append(members);
    parents.end_list();
  }
  --chunk.membership->chunk_count;
  chunk.membership = nullptr;
  chunk.groups.clear();
  chunk.weight += parents.items.size() * sizeof(Ref);
  chunk.parents = std::move(parents);
  chunk.account();
  chunks_.note_dead(chunk, 0);  // it can be compacted from now on
}

void Ancestry::unpin_unused_panes() {
  const auto is_unused = [](const ClosedPane& pane) { return pane.membership->chunk_count == 0; };
  // One pane's members may be the last rows of another.
  for (auto unused = std::find_if(pinned_.begin(), pinned_.end(), is_unused);
       unused != pinned_.end(); unused = std::find_if(pinned_.begin(), pinned_.end(), is_unused)) {
    ClosedPane pane = std::move(*unused);
    pinned_.erase(unused);
    pane.store->bytes -= pane.bytes;
    for (const RefRun& run : pane.membership->rows()) unpin_run(run);
    finish_unpins();
    recycle(std::move(pane.membership));
  }
}

}  // namespace hw::engine
