#pragma once

#include <functional>

#include "forward/packing/ids.hpp"
#include "forward/packing/result_batch.hpp"

// A `packedResults` event: a summary, then the results' rows, their edges, and their steps.
namespace hw {

// What an index needs to know of the event.
struct ResultSummary {
  static constexpr std::uint32_t kHasSteps = 1;
  static constexpr std::uint32_t kBeyondVersion1 = 2;  // that version's limits cannot hold it

  std::uint32_t flags = 0;
  std::uint32_t view = 0;
  std::uint32_t count = 0;
  // The least and the greatest.
  std::uint64_t first_number = 0;
  std::uint64_t last_number = 0;
  Time first_time = 0;
  Time last_time = 0;
  std::vector<IdSpan> edges;  // one for each partition
};

ResultSummary unpack_summary(ArrayReader& from);

// Packs the results of some Explanations in order, a few at a time.
class ResultPacker {
 public:
  // It borrows them.
  void open(const Explanations& results);
  void pack_next(std::size_t count, bool is_beyond_version_1, ArrayWriter& to);

 private:
  void find_groups(std::size_t count);
  void pack_summary(std::size_t count, std::uint32_t flags, ArrayWriter& to) const;
  void pack_edges(std::size_t count, ArrayWriter& to) const;
  void pack_steps(std::size_t count, ArrayWriter& to);

  const Explanations* all_ = nullptr;
  std::size_t first_ = 0;
  StepCursor steps_;

  // A group is the edges from one result to one partition.
  std::vector<IdSpan> spans_;
  Buffer<std::uint32_t> span_of_partition_;
  Buffer<std::uint64_t> groups_of_result_;
  Buffer<std::uint64_t> group_spans_;
  Buffer<std::uint64_t> group_sizes_;
  Buffer<std::uint64_t> group_firsts_;
};

// Gives the view with this index, whose rows the event says have these types.
using ViewFinder = std::function<const Stream&(std::uint32_t, std::span<const Type>)>;

// A look-up passes over most results, and needs only their rows to do so.
enum class Detail { rows, ancestry };

// What is malformed throws Code::corrupt. Whether the edges lead to tables is left to the caller.
void unpack_results(std::string_view event, const ViewFinder& find_view, Detail detail,
                    ResultBatch& into);

}  // namespace hw
