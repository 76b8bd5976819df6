#pragma once

#include "runtime/checkpoint/archive.hpp"
#include "runtime/state/chains.hpp"

namespace hw::engine {

// The members of groups that close one by one, as sessions do. It is empty with provenance off.
class MemberLists {
 public:
  std::size_t bytes_held() const { return members_.bytes_held() + chains_.bytes_held(); }

  // Takes over the hold on refs[rows[i]], for groups[i]. There are now `group_count` groups.
  void add(Refs refs, Selection rows, Selection groups, std::size_t group_count) {
    append(members_, refs.data(), rows);
    chains_.resize(group_count);
    chains_.add(groups);
  }

  // Appends a group's members, in the order that they were added.
  void list(std::uint32_t group, Buffer<Ref>& into) const {
    chains_.collect(group, into, [&](std::uint32_t item) { return members_[item]; });
  }

  // Keeps only these groups, and numbers them from 0.
  void keep(Selection groups) {
    if (members_.empty()) return;
    MemberLists kept;
    Buffer<std::uint32_t> their_groups;
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      list(groups[i], kept.members_);
      their_groups.resize(kept.members_.size(), i);
    }
    kept.chains_.resize(groups.size());
    kept.chains_.add(their_groups);
    *this = std::move(kept);
  }

  void save(Saver& saver) const { saver.members(members_, chains_.groups()); }

  void load(Loader& loader, std::size_t group_count) {
    const Selection groups = loader.members(group_count, members_);
    if (members_.empty()) return;
    chains_.resize(group_count);
    chains_.add(groups);
  }

 private:
  Buffer<Ref> members_;
  Chains chains_;
};

}  // namespace hw::engine
