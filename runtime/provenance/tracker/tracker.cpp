#include "runtime/provenance/tracker/tracker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace hw::tracker {
namespace {

AncestryNode& make_derived(NodePool::Allocator& allocator, NodeKind kind, std::size_t parents,
                           std::size_t cell_bytes) {
  if (parents > std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "a row has fewer than 2^32 parents");
  }
  AncestryNode& node = allocator.make(AncestryNode::cells_offset(kind, parents) + cell_bytes);
  node.kind = kind;
  node.parent_count = static_cast<std::uint32_t>(parents);
  return node;
}

AncestryNode& make_child(NodePool::Allocator& allocator, NodeKind kind,
                         std::span<const Handle> parents, std::size_t cell_bytes) {
  AncestryNode& node = make_derived(
      allocator, kind, parents.size() - std::count(parents.begin(), parents.end(), 0U), cell_bytes);
  std::remove_copy(parents.begin(), parents.end(), node.parent_slots(), Handle{0});
  for (const Handle parent : node.parents()) node_of(parent).retain();
  return node;
}

// With only one distinct parent, the handle of that parent serves, and no node is made.
Handle make_hidden(NodePool::Allocator& allocator, std::span<const Handle> parents) {
  Handle only = 0;
  for (const Handle parent : parents) {
    if (parent == 0 || parent == only) continue;
    if (only != 0) return handle_of(make_child(allocator, NodeKind::hidden, parents, 0));
    only = parent;
  }
  retain(only);
  return only;
}

}  // namespace

Tracker::Tracker(Mode mode, const std::shared_ptr<ResumableListener>& listener,
                 std::optional<Duration> horizon)
    : mode_(mode), events_(streams_, listener, horizon) {
  if (listener) listener->show_figures(figures_);
}

void Tracker::derive_hidden(const Parents& parents, std::span<Handle> made) {
  events_.check_open();
  for (std::size_t row = 0; row < made.size(); ++row) check_own(parents.of(row));
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    NodePool::Allocator allocator(pool_);
    for (std::size_t row = 0; row < made.size(); ++row) {
      made[row] = make_hidden(allocator, parents.of(row));
    }
  });
}

void Tracker::derive(const StreamPartition& view, const Time* times, const CheckedRows& rows,
                     const Parents& parents, std::span<Handle> made) {
  events_.check_open();
  for (std::size_t row = 0; row < made.size(); ++row) {
    check_time(times[row], "the time");
    check_own(parents.of(row));
  }
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    NodePool::Allocator allocator(pool_);
    for (std::size_t row = 0; row < made.size(); ++row) {
      AncestryNode& node = make_child(allocator, NodeKind::step, parents.of(row), rows.bytes(row));
      node.partition_id = view.id;
      node.set_step_time(times[row]);
      rows.write(row, node);
      made[row] = handle_of(node);
    }
    allocator.count_rows(view.stream->index, made.size());
  });
}

std::uint64_t Tracker::emit(StreamPartition& output, const Time* times, const CheckedRows& rows,
                            const Parents& parents, std::span<Handle> made) {
  derive(output, times, rows, parents, made);
  std::uint64_t first = 0;
  all_or_none(made, [&] { first = events_.emit(output, {times, made.size()}, made); });
  return first;
}

void Tracker::seal(std::span<HandleGroup* const> groups, std::span<Handle> made) {
  events_.check_open();
  for (const HandleGroup* group : groups) {
    if (group->can_be_sealed_by(*this)) continue;
    fail(Code::invalid_argument, "the group holds handles of another tracker");
  }
  // Every node is made before any group is emptied, and until then has no parents to release.
  all_or_none(made, [&] {
    NodePool::Allocator allocator(pool_);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::size_t size = groups[i]->members().size();
      if (size < 2) continue;
      AncestryNode& node = make_derived(allocator, NodeKind::hidden, size, 0);
      node.parent_count = 0;
      made[i] = handle_of(node);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::span<const Handle> members = groups[i]->members();
      if (made[i] != 0) {
        node_of(made[i]).parent_count = static_cast<std::uint32_t>(members.size());
        std::copy(members.begin(), members.end(), node_of(made[i]).parent_slots());
      } else if (!members.empty()) {
        made[i] = members.front();
      }
      groups[i]->forget();
    }
  });
}

void Tracker::check_own(std::span<const Handle> handles) const {
  for (const Handle handle : handles) {
    if (handle == 0 || NodePool::owner_of(node_of(handle)).get() == this) continue;
    fail(Code::invalid_argument, "the handle is of another tracker");
  }
}

std::uint64_t Tracker::finish() {
  events_.finish();
  // A reference that no child holds is a handle.
  std::int64_t handles = 0;
  pool_.for_each([&](const AncestryNode& node) {
    const std::int64_t count = node.count.load(std::memory_order_relaxed);
    if (count != 0) handles += count - node.parent_count;
  });
  return std::max<std::int64_t>(handles, 0);
}

void Tracker::close() noexcept {
  events_.close();
  pool_.close();
}

}  // namespace hw::tracker
