#include "runtime/state/member_lists.hpp"

#include "runtime/base/error.hpp"

namespace hw::engine {

void MemberLists::add_block(List& list) {
  std::uint32_t added = free_;
  if (added != kNone) {
    free_ = blocks_[added].next;
  } else {
    if (blocks_.size() == kNone) fail(Code::limit, "open sessions hold too many rows");
    added = static_cast<std::uint32_t>(blocks_.size());
    blocks_.extend(1);
  }
  blocks_[added].size = 0;
  blocks_[added].next = kNone;
  (list.last == kNone ? list.first : blocks_[list.last].next) = added;
  list.last = added;
}

inline void MemberLists::add(List& list, Ref member) {
  if (list.last == kNone || blocks_[list.last].size == Block().members.size()) add_block(list);
  Block& block = blocks_[list.last];
  block.members[block.size++] = member;
}

void MemberLists::add(Refs refs, Selection rows, Selection groups, std::size_t group_count) {
  lists_.resize(group_count, {});
  for (std::size_t i = 0; i < rows.size(); ++i) add(lists_[groups[i]], refs[rows[i]]);
}

void MemberLists::list(std::uint32_t group, Buffer<Ref>& into) const {
  for (std::uint32_t at = lists_[group].first; at != kNone; at = blocks_[at].next) {
    // A copy of a fixed size is the quickest.
    const Block& block = blocks_[at];
    std::memcpy(into.extend(block.members.size()), &block.members, sizeof block.members);
    into.resize(into.size() - block.members.size() + block.size);
  }
}

void MemberLists::drop(std::uint32_t group) {
  const List dropped = std::exchange(lists_[group], {});
  blocks_[dropped.last].next = std::exchange(free_, dropped.first);
}

void MemberLists::keep(Selection groups) {
  if (lists_.empty()) return;
  hw::keep(lists_, groups);
  std::size_t unused = 0;
  for (std::uint32_t at = free_; at != kNone; at = blocks_[at].next) ++unused;
  if (4 * unused < 3 * blocks_.size()) return;

  MemberLists kept;
  Buffer<Ref> members;
  kept.lists_.resize(groups.size(), {});
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    members.clear();
    list(group, members);
    for (const Ref member : members) kept.add(kept.lists_[group], member);
  }
  *this = std::move(kept);
}

void MemberLists::save(Saver& saver) const {
  Buffer<Ref> members;
  Buffer<std::uint32_t> groups;
  for (std::uint32_t group = 0; group < lists_.size(); ++group) {
    list(group, members);
    groups.resize(members.size(), group);
  }
  saver.members(members, groups);
}

void MemberLists::load(Loader& loader, std::size_t group_count) {
  Buffer<Ref> members;
  const Selection groups = loader.members(group_count, members);
  if (!members.empty()) add(members, all_rows(members.size()), groups, group_count);
}

}  // namespace hw::engine
