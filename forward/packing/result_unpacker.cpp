#include <map>

#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_results.hpp"

namespace hw {
namespace {

template <class Number>
void unpack_extent(ArrayReader& from, Number& least, Number& greatest) {
  const std::uint64_t first = from.get_varint();
  least = static_cast<Number>(first);
  greatest = static_cast<Number>(first + from.get_varint());
}

void unpack_lists(ArrayReader& from, std::size_t count, Lists<std::uint32_t>& into) {
  from.get(into.items, from.get_ends(into.ends, count));
}

void check_parents(Selection parents, std::size_t least, std::size_t end) {
  for (const std::uint32_t parent : parents) {
    if (parent < least || parent >= end) fail_malformed("a parent that cannot be one");
    least = std::size_t{parent} + 1;
  }
}

class ResultUnpacker {
 public:
  ResultUnpacker(std::string_view event, const ViewFinder& find_view, ResultBatch& into)
      : from_(event), summary_(unpack_summary(from_)), find_view_(find_view), all_(into) {}

  void read_rows() {
    Buffer<std::uint64_t> numbers;
    Buffer<std::uint64_t> times;
    from_.get(numbers, summary_.count);
    from_.get(times, summary_.count);
    all_.begin(find_view_(summary_.view, unpack_types(from_)));
    all_.own_numbers.append(numbers);
    std::ranges::copy(times, all_.own_times.extend(times.size()));
    unpack_columns(from_, summary_.count, *all_.own_cells);
    all_.finish();
  }

  void read_ancestry() {
    read_edges();
    if ((summary_.flags & ResultSummary::kHasSteps) == 0) return;
    read_steps();
    read_parents();
  }

 private:
  void read_edges() {
    Buffer<std::uint32_t> result_ends;  // in groups
    Buffer<std::uint32_t> spans;
    Buffer<std::uint32_t> group_ends;  // in edges
    Buffer<std::uint64_t> firsts;
    const std::size_t groups = from_.get_ends(result_ends, summary_.count);
    from_.get(spans, groups);
    const std::size_t edges = from_.get_ends(group_ends, groups);
    from_.get(firsts, groups);
    if (edges < groups) fail_malformed("an empty list of ids");

    // The gaps lie at the end, and the numbers overwrite them from the start.
    Buffer<std::uint64_t>& numbers = all_.inputs.items;
    numbers.resize(groups);
    from_.get(numbers, edges - groups);
    for (const IdSpan& span : summary_.edges) all_.partitions.push_back(span.partition);
    std::size_t group = 0;
    std::size_t edge = 0;
    for (const std::uint32_t result_end : result_ends) {
      for (const std::size_t first_group = group; group < result_end; ++group) {
        const std::size_t end = group_ends[group];
        const std::size_t groups_left = groups - group - 1;
        if (end == edge || end + groups_left > edges) fail_malformed("an empty list of ids");
        if (spans[group] >= all_.partitions.size() ||
            (group > first_group &&
             all_.partitions[spans[group]] <= all_.partitions[spans[group - 1]])) {
          fail_malformed("ids that do not ascend");
        }
        for (numbers[edge++] = firsts[group]; edge < end; ++edge) {
          numbers[edge] = numbers[edge - 1] + numbers[edge + groups_left];
          if (numbers[edge] <= numbers[edge - 1]) fail_malformed("ids that do not ascend");
        }
        if (all_.partitions.size() > 1) all_.input_partitions.resize(end, spans[group]);
      }
      all_.inputs.ends.push_back(edge);
    }
  }

  void read_steps() {
    unpack_lists(from_, summary_.count, all_.steps);
    const std::size_t steps = all_.steps.items.size();
    from_.get(reinterpret_cast<std::uint64_t*>(all_.step_times.extend(steps)), steps);
    std::map<std::uint32_t, std::size_t> rows_by_view;
    for (const std::uint32_t view : all_.steps.items) {
      if (view >= kMaxStreams) fail_malformed("a count or index beyond its limit");
      ++rows_by_view[view];
    }
    for (const auto& [index, rows] : rows_by_view) {
      unpack_columns(from_, rows, all_.cells_of_steps(find_view_(index, unpack_types(from_))));
    }
  }

  // A step's parents come after it, which rules out cycles.
  void read_parents() {
    const std::size_t lists = first_parent_list(all_, all_.size);
    unpack_lists(from_, lists, all_.parent_steps);
    unpack_lists(from_, lists, all_.parent_inputs);
    std::size_t list = 0;
    for (std::size_t result = 0; result < all_.size; ++result) {
      const std::size_t steps = all_.steps.of(result).size();
      for (std::size_t row = 0; row <= steps; ++row, ++list) {
        check_parents(all_.parent_steps.of(list), row, steps);
        check_parents(all_.parent_inputs.of(list), 0, all_.inputs.of(result).size());
      }
    }
  }

  ArrayReader from_;
  const ResultSummary summary_;
  const ViewFinder& find_view_;
  ResultBatch& all_;
};

}  // namespace

ResultSummary unpack_summary(ArrayReader& from) {
  ResultSummary summary{from.get_count(), from.get_count(kMaxStreams - 1),
                        from.get_count(kBatchRows)};
  if (summary.count == 0) fail_malformed("no results");
  unpack_extent(from, summary.first_number, summary.last_number);
  unpack_extent(from, summary.first_time, summary.last_time);
  for (std::uint32_t left = from.get_count(); left > 0; --left) {
    summary.edges.push_back(unpack_span(from));
  }
  return summary;
}

void unpack_results(std::string_view event, const ViewFinder& find_view, Detail detail,
                    ResultBatch& into) {
  ResultUnpacker unpacker(event, find_view, into);
  unpacker.read_rows();
  if (detail == Detail::ancestry) unpacker.read_ancestry();
}

}  // namespace hw
