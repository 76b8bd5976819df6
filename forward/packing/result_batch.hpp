#pragma once

#include <optional>
#include <vector>

#include "runtime/provenance/model/explanations.hpp"

namespace hw {

// Explanations that own the cells of their results, as a decoder makes them.
struct ResultBatch : Explanations {
  // Empties it. Append to the three members below, and then call `finish`.
  void begin(const Stream& results_of);
  void finish();
  // Gives back the memory of a huge result.
  void shrink();
  // The entry of `step_cells` for a view, which is made if need be.
  Columns& cells_of_steps(const Stream& of_view);

  Buffer<std::uint64_t> own_numbers;
  Buffer<Time> own_times;
  std::optional<Columns> own_cells;

 private:
  Buffer<std::uint32_t> positions_;  // by stream: where in `step_cells` it was last
};

// Keeps count of the rows of each entry of `step_cells` while steps are gone through in order.
class StepCursor {
 public:
  struct View {
    const Stream* stream;
    Views columns;
    std::size_t next_row = 0;
  };

  void open(const Explanations& explanations);
  // By stream index, as `steps` has them. The caller advances `next_row`.
  View& operator[](std::uint32_t stream) { return views_[positions_[stream]]; }
  const std::vector<View>& views() const { return views_; }

 private:
  std::vector<View> views_;
  Buffer<std::uint32_t> positions_;
};

// The position in `partitions` of the input at this position in `inputs.items`.
inline std::uint32_t partition_at(const Explanations& all, std::size_t input) {
  return all.input_partitions.empty() ? 0 : all.input_partitions[input];
}

// Calls visit(position in `partitions`, numbers) for each partition of one result's inputs.
template <class Visit>
void for_each_partition(const Explanations& all, std::size_t result, Visit&& visit) {
  const std::size_t stop = all.inputs.ends[result];
  for (std::size_t first = all.inputs.start(result), end = 0; first < stop; first = end) {
    const std::uint32_t partition = partition_at(all, first);
    end = all.input_partitions.empty() ? stop : first + 1;
    while (end < stop && all.input_partitions[end] == partition) ++end;
    visit(partition, std::span(all.inputs.items.data() + first, end - first));
  }
}

// The views of one result's steps.
inline Selection steps_of(const Explanations& all, std::size_t result) {
  return all.steps.ends.empty() ? Selection() : all.steps.of(result);
}

// Where a result's lists start in `parent_steps` and `parent_inputs`. `result` may be `all.size`.
inline std::size_t first_parent_list(const Explanations& all, std::size_t result) {
  return result + all.steps.start(result);
}

}  // namespace hw
