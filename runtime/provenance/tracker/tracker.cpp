#include "runtime/provenance/tracker/tracker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace hw::tracker {
namespace {

Node& make_derived(Pool::Writer& writer, Kind kind, std::size_t parents, std::size_t cell_bytes) {
  if (parents > std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "a row has fewer than 2^32 parents");
  }
  Node& node = writer.make(Node::cells_offset(kind, parents) + cell_bytes);
  node.kind = kind;
  node.parent_count = static_cast<std::uint32_t>(parents);
  return node;
}

Node& make_child(Pool::Writer& writer, Kind kind, std::span<const Handle> parents,
                 std::size_t cell_bytes) {
  Node& node = make_derived(writer, kind, parents.size() - std::ranges::count(parents, Handle{0}),
                            cell_bytes);
  std::ranges::remove_copy(parents, node.parent_slots(), Handle{0});
  for (const Handle parent : node.parents()) node_of(parent).retain();
  return node;
}

// What has a single parent is that parent, and needs no node.
Handle make_link(Pool::Writer& writer, std::span<const Handle> parents) {
  Handle only = 0;
  for (const Handle parent : parents) {
    if (parent == 0 || parent == only) continue;
    if (only != 0) return handle_of(make_child(writer, Kind::link, parents, 0));
    only = parent;
  }
  retain(only);
  return only;
}

}  // namespace

Tracker::Tracker(Mode mode, std::shared_ptr<GraphListener> listener,
                 std::optional<Duration> horizon)
    : mode_(mode), ledger_(catalog_, std::move(listener), horizon) {}

void Tracker::input(Source& table, const Rows& rows, const std::uint64_t* numbers,
                    std::span<Handle> made) {
  ledger_.check_open();
  if (mode_ == Mode::off || made.empty()) return;
  claim(table, Source::Origin::here);
  std::uint64_t last = 0;
  if (numbers == nullptr) {
    last = table.last_number.fetch_add(made.size(), std::memory_order_relaxed);
  } else {
    table.last_number.store(numbers[made.size() - 1], std::memory_order_relaxed);
  }
  all_or_none(made, [&] {
    Pool::Writer writer(pool_);
    for (std::size_t row = 0; row < made.size(); ++row) {
      const std::uint64_t number = numbers != nullptr ? numbers[row] : ++last;
      made[row] = handle_of(make_input(writer, table, number, rows, row));
    }
  });
}

void Tracker::link(const Parents& parents, std::span<Handle> made) {
  ledger_.check_open();
  for (std::size_t row = 0; row < made.size(); ++row) check_own(parents.of(row));
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    Pool::Writer writer(pool_);
    for (std::size_t row = 0; row < made.size(); ++row) {
      made[row] = make_link(writer, parents.of(row));
    }
  });
}

void Tracker::step(const Source& view, const Time* times, const Rows& rows, const Parents& parents,
                   std::span<Handle> made) {
  ledger_.check_open();
  for (std::size_t row = 0; row < made.size(); ++row) {
    check_time(times[row], "the time");
    check_own(parents.of(row));
  }
  if (mode_ == Mode::off) return;
  all_or_none(made, [&] {
    Pool::Writer writer(pool_);
    for (std::size_t row = 0; row < made.size(); ++row) {
      Node& node = make_child(writer, Kind::step, parents.of(row), rows.bytes(row));
      node.source = view.id;
      node.set_step_time(times[row]);
      rows.write(row, node);
      made[row] = handle_of(node);
    }
  });
}

std::uint64_t Tracker::emit(Source& output, const Time* times, const Rows& rows,
                            const Parents& parents, std::span<Handle> made) {
  step(output, times, rows, parents, made);
  std::uint64_t first = 0;
  all_or_none(made, [&] { first = ledger_.emit(output, {times, made.size()}, made); });
  return first;
}

void Tracker::seal(std::span<Group* const> groups, std::span<Handle> made) {
  ledger_.check_open();
  for (const Group* group : groups) {
    if (group->can_be_sealed_by(*this)) continue;
    fail(Code::invalid_argument, "the group holds handles of another tracker");
  }
  // Every node is made before any group is emptied, and until then has no parents to release.
  all_or_none(made, [&] {
    Pool::Writer writer(pool_);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::size_t size = groups[i]->members().size();
      if (size < 2) continue;
      Node& node = make_derived(writer, Kind::link, size, 0);
      node.parent_count = 0;
      made[i] = handle_of(node);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::span<const Handle> members = groups[i]->members();
      if (made[i] != 0) {
        node_of(made[i]).parent_count = static_cast<std::uint32_t>(members.size());
        std::ranges::copy(members, node_of(made[i]).parent_slots());
      } else if (!members.empty()) {
        made[i] = members.front();
      }
      groups[i]->forget();
    }
  });
}

void Tracker::check_own(std::span<const Handle> handles) const {
  for (const Handle handle : handles) {
    if (handle == 0 || Pool::owner_of(node_of(handle)).get() == this) continue;
    fail(Code::invalid_argument, "the handle is of another tracker");
  }
}

// A feed could not tell when an input that is both made here and imported has expired.
void Tracker::claim(Source& table, Source::Origin origin) const {
  if (mode_ != Mode::forward) return;
  Source::Origin known = table.origin;
  if (known == Source::Origin::unused && table.origin.compare_exchange_strong(known, origin))
    return;
  if (known == origin) return;
  fail(Code::invalid_argument,
       "partition {} of {} cannot have both inputs made here and imported ones: give each exporter "
       "its own",
       table.partition, table.stream->name);
}

std::uint64_t Tracker::finish() {
  ledger_.finish(pool_);
  // Every reference is a handle or a child's.
  std::int64_t handles = 0;
  pool_.for_each([&](const Node& node) {
    const std::int64_t count = node.count.load(std::memory_order_relaxed);
    if (count != 0) handles += count - node.parent_count;
  });
  return std::max<std::int64_t>(handles, 0);
}

void Tracker::close() noexcept {
  ledger_.close();
  pool_.close();
}

}  // namespace hw::tracker
