#pragma once

#include "runtime/provenance/columnar/segment.hpp"
#include "runtime/state/accumulator.hpp"
#include "runtime/state/chains.hpp"

namespace hw::engine {

// The aggregates and members of a window operator's numbered groups.
class Groups {
 public:
  Groups(const plan::Window& window, std::span<const Type> input_types);

  void resize(std::size_t groups);
  void clear();
  std::size_t bytes_held() const;

  // Adds rows[i] to groups[i]. With provenance, the caller first appends their references to
  // members(), and still answers for those holds.
  void add(Views columns, Selection rows, Selection groups);
  // Adds the aggregates of group from[i] in `later` to group to[i], but not its members.
  void merge(const Groups& later, Selection from, Selection to);
  // Appends each aggregate's values to a column of `into`, from `first_column` on.
  void finish(Selection groups, Columns& into, std::size_t first_column, Failures& failures);

  Buffer<Ref>& members() { return members_; }
  const Buffer<Ref>& members() const { return members_; }
  void members_of(std::uint32_t group, Buffer<Ref>& into) const {
    chains_.collect(group, into, [&](std::uint32_t item) { return members_[item]; });
  }
  void copy_members(const Groups& source, std::uint32_t from, std::uint32_t to);

  void save(Saver& saver) const;
  void load(Loader& loader, std::size_t groups);

 private:
  const plan::Window* window_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  Buffer<Ref> members_;
  Chains chains_;
  std::vector<ColumnView> arguments_;
};

}  // namespace hw::engine
