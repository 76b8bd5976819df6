#pragma once

#include <span>
#include <vector>

#include "forward/packing/ids.hpp"

namespace hw {

// Ascending ids, which are crossed off as they are found. Positions count them from 0.
class WantedInputs {
 public:
  void clear();
  // It borrows the numbers. Partitions come in ascending order.
  void add(PartitionId partition, std::span<const std::uint64_t> numbers);

  bool is_done() const { return left_ == 0; }
  void set_wanted(std::size_t position, bool is_wanted);
  // The id must be one of them.
  std::size_t position_of(const InputId& id) const;
  InputId at(std::size_t position) const;

  // Whether one that has not been crossed off lies in the span.
  bool overlaps(const IdSpan& span) const;

  // Calls visit(position, number) for each of `ids` that had not been crossed off.
  template <class Visit>
  void cross_off(const Ids& ids, Visit&& visit) {
    const Run some = within({ids.partition, ids.ranges.front().first, ids.last()});
    for (std::size_t i = 0; i < some.numbers.size(); ++i) {
      const std::size_t position = some.first_position + i;
      if (!is_wanted_[position] || ids.range_of(some.numbers[i]) == ids.ranges.size()) continue;
      set_wanted(position, false);
      visit(position, some.numbers[i]);
    }
  }

 private:
  struct Run {
    PartitionId partition;
    std::span<const std::uint64_t> numbers;
    std::size_t first_position = 0;
  };

  Run within(const IdSpan& span) const;

  std::vector<Run> runs_;
  std::vector<bool> is_wanted_;
  std::size_t left_ = 0;
};

}  // namespace hw
