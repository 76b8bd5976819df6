#pragma once

#include "runtime/columns/lists.hpp"
#include "runtime/provenance/columnar/ref.hpp"

namespace hw::engine {

struct Store;

// The rows of a window's pane, in order of arrival, and the group that each is in. Adding a row
// writes only its group's number. The members of a group are found when they are needed, in one
// pass for all groups that need them.
class Membership {
 public:
  std::size_t size() const { return groups_.size(); }
  std::size_t group_count() const { return group_count_; }
  RefRuns rows() const { return rows_; }
  Selection groups() const { return groups_; }
  std::size_t bytes_held() const;

  // Takes over the holds on `rows`, which are in `groups`. There are now `group_count` groups.
  void add(RefRuns rows, Selection groups, std::size_t group_count);
  // The same for an empty one, with each group's members listed.
  void assign(const Lists<Ref>& members);
  void clear();

  // In order of arrival. No row may be added after this.
  Refs members_of(std::uint32_t group) {
    if (!is_indexed(group)) index_all();
    return index_.of(group);
  }

  bool is_indexed(std::uint32_t group) const { return has_index() && !index_.of(group).empty(); }
  bool has_index() const { return !index_.ends.empty(); }
  // Makes `members_of` ready for only these groups, which is cheaper if they are few.
  void index(Selection wanted);

  // The same as the index, where all members are inputs of one partition. See MemberNumbers.
  struct Numbers {
    bool is_known = false;
    bool are_cited = false;  // for all the results that are being sent
    Store* store = nullptr;  // none if they cannot be listed so
    std::uint64_t least = 0;
    std::uint64_t greatest = 0;
    // Where the groups took turns, as sensors that are polled do, no lists are needed: group g has
    // so many numbers, from least + g in steps of `stride`.
    std::uint32_t turns = 0;
    std::uint32_t stride = 0;
    Lists<std::uint32_t> above_least;  // otherwise; by group, ascending
  };
  Numbers numbers;

  std::size_t chunk_count = 0;  // of the chunks that look their rows' parents up here

 private:
  void index_all();
  // Turns each group's number of members, in `index_.ends`, into where its list starts.
  void lay_out_index();

  Buffer<RefRun> rows_;
  Buffer<std::uint32_t> groups_;
  std::size_t group_count_ = 0;
  Lists<Ref> index_;  // by group
};

}  // namespace hw::engine
