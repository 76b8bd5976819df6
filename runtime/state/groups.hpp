#pragma once

#include "runtime/state/accumulator.hpp"

namespace hw::engine {

// The aggregates of an operator's numbered groups.
class Groups {
 public:
  Groups(std::span<const plan::Aggregate> aggregates, std::span<const Type> input_types);

  void resize(std::size_t groups);
  void clear();
  std::size_t bytes_held() const;

  // Adds rows[i] to groups[i]. `times` orders the rows for `first` and the like.
  void add(Views columns, const Time* times, Selection rows, Selection groups);
  // Adds the aggregates of group from[i] in `later` to group to[i], for each i in turn. Unless
  // one is holistic, `later` may be these groups.
  void merge(const Groups& later, Selection from, Selection to);
  // Appends each aggregate's values to a column of `into`, from `first_column` on.
  void finish(Selection groups, Columns& into, std::size_t first_column, Failures& failures);

  void save(Saver& saver) const;
  void load(Loader& loader, std::size_t groups);

 private:
  std::span<const plan::Aggregate> aggregates_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<ColumnView> arguments_;
};

}  // namespace hw::engine
