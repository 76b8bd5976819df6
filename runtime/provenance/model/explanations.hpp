#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/columns.hpp"
#include "runtime/columns/lists.hpp"

namespace hw {

// One partition of one table.
struct PartitionId {
  std::uint32_t stream = 0;
  std::uint32_t partition = 0;

  auto operator<=>(const PartitionId&) const = default;
};

// Some results of one view with all their ancestors, as columns. Pipelines, trackers and readers
// all hand ancestry on in this form. Each result lists its own ancestors, so one that two results
// share appears twice.
struct Explanations {
  // The cells of those steps, or inputs, that belong to one stream, in the order of their list.
  struct Cells {
    const Stream* stream;
    Columns columns;
  };

  // The results, which are borrowed.
  const Stream* view = nullptr;
  std::size_t size = 0;  // at most kBatchRows
  const std::uint64_t* numbers = nullptr;
  const Time* times = nullptr;
  Views columns;

  // For each result, the numbers of its inputs: distinct, and ascending by partition and number.
  Lists<std::uint64_t> inputs;
  std::vector<PartitionId> partitions;
  Buffer<std::uint32_t> input_partitions;  // beside inputs.items; empty if there is one partition
  std::vector<Cells> input_cells;          // empty for a feed, which has announced them

  // For each result, the views of its steps, children before their parents. If no result has a
  // step, this and all below have no lists at all, and a result's parents are its inputs.
  Lists<std::uint32_t> steps;
  Buffer<Time> step_times;  // beside steps.items
  std::vector<Cells> step_cells;

  // A list for the first result, then for each of its steps, then for the second result, and so
  // on. Each ascends, and holds positions in that result's own `steps` or `inputs`.
  Lists<std::uint32_t> parent_steps;
  Lists<std::uint32_t> parent_inputs;
};

}  // namespace hw
