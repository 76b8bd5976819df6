#pragma once

#include <array>

#include "runtime/checkpoint/archive.hpp"
#include "runtime/provenance/columnar/ref.hpp"

namespace hw::engine {

// The members of groups that close one by one, as sessions do. It is empty with provenance off.
class MemberLists {
 public:
  std::size_t bytes_held() const { return blocks_.bytes_held() + lists_.bytes_held(); }

  // Takes over the hold on refs[rows[i]], for groups[i]. There are now `group_count` groups.
  void add(Refs refs, Selection rows, Selection groups, std::size_t group_count);
  // Appends a group's members, in the order that they were added.
  void list(std::uint32_t group, Buffer<Ref>& into) const;
  // Forgets them. Their holds pass to the caller.
  void drop(std::uint32_t group);
  // Keeps only these groups, and numbers them from 0. The others must have been dropped.
  void keep(Selection groups);

  void save(Saver& saver) const;
  void load(Loader& loader, std::size_t group_count);

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  // The size of a cache line, so that adding or listing a member seldom waits for memory.
  struct Block {
    std::array<Ref, 7> members;
    std::uint32_t size;
    std::uint32_t next;
  };
  struct List {
    std::uint32_t first = kNone;
    std::uint32_t last = kNone;
  };

  void add(List& list, Ref member);
  void add_block(List& list);

  Buffer<Block> blocks_;
  Buffer<List> lists_;          // by group
  std::uint32_t free_ = kNone;  // the first of a list of blocks
};

}  // namespace hw::engine
