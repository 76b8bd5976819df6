#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_results.hpp"

namespace hw {
namespace {

constexpr std::uint32_t kNoSpan = UINT32_MAX;

template <class Number>
void pack_extent(const Number* numbers, std::size_t count, ArrayWriter& to) {
  const auto [least, greatest] = std::ranges::minmax(std::span(numbers, count));
  to.put_varint(least);
  to.put_varint(static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least));
}

void pack_lists(const Lists<std::uint32_t>& lists, std::size_t first, std::size_t end,
                ArrayWriter& to) {
  const std::uint32_t start = lists.start(first);
  to.put_lengths(start, lists.ends.data() + first, end - first);
  to.put(lists.items.data() + start, lists.start(end) - start);
}

}  // namespace

void ResultPacker::open(const Explanations& results) {
  all_ = &results;
  first_ = 0;
  steps_.open(results);
}

void ResultPacker::pack_next(std::size_t count, bool is_beyond_version_1, ArrayWriter& to) {
  const Lists<std::uint32_t>& steps = all_->steps;
  const bool has_steps = !steps.ends.empty() && steps.start(first_ + count) > steps.start(first_);
  find_groups(count);
  pack_summary(count,
               (has_steps ? ResultSummary::kHasSteps : 0) |
                   (is_beyond_version_1 ? ResultSummary::kBeyondVersion1 : 0),
               to);
  to.put(all_->numbers + first_, count);
  to.put(all_->times + first_, count);
  pack_types(*all_->view, to);
  pack_columns(all_->columns, first_, count, to);
  pack_edges(count, to);
  if (has_steps) pack_steps(count, to);
  first_ += count;
}

void ResultPacker::find_groups(std::size_t count) {
  spans_.clear();
  span_of_partition_.assign(all_->partitions.size(), kNoSpan);
  for (auto* array : {&groups_of_result_, &group_spans_, &group_sizes_, &group_firsts_}) {
    array->clear();
  }
  for (std::size_t result = first_; result < first_ + count; ++result) {
    const std::size_t before = group_sizes_.size();
    for_each_partition(*all_, result, [&](std::uint32_t partition, auto numbers) {
      std::uint32_t& position = span_of_partition_[partition];
      if (position == kNoSpan) {
        position = spans_.size();
        spans_.push_back({all_->partitions[partition], numbers.front(), numbers.back()});
      }
      IdSpan& span = spans_[position];
      span.first = std::min(span.first, numbers.front());
      span.last = std::max(span.last, numbers.back());
      group_spans_.push_back(position);
      group_sizes_.push_back(numbers.size());
      group_firsts_.push_back(numbers.front());
    });
    groups_of_result_.push_back(group_sizes_.size() - before);
  }
}

void ResultPacker::pack_summary(std::size_t count, std::uint32_t flags, ArrayWriter& to) const {
  to.put_varint(flags);
  to.put_varint(all_->view->index);
  to.put_varint(count);
  pack_extent(all_->numbers + first_, count, to);
  pack_extent(all_->times + first_, count, to);
  to.put_varint(spans_.size());
  for (const IdSpan& span : spans_) pack_span(span, to);
}

// After a group's first number come the gaps to the others, which are all the same where sensors
// report in turn.
void ResultPacker::pack_edges(std::size_t count, ArrayWriter& to) const {
  for (const auto* array : {&groups_of_result_, &group_spans_, &group_sizes_, &group_firsts_}) {
    to.put(array->data(), array->size());
  }
  const std::size_t start = all_->inputs.start(first_);
  const std::size_t gaps = all_->inputs.start(first_ + count) - start - group_sizes_.size();
  const std::uint64_t* number = all_->inputs.items.data() + start;
  const std::uint64_t* group_end = number;
  const std::uint64_t* group_size = group_sizes_.data();
  to.put_blocks(gaps, [&](std::size_t, std::size_t size, std::uint64_t* __restrict into) {
    while (size > 0) {
      if (number == group_end) group_end = number++ + *group_size++;
      const std::size_t some = std::min<std::size_t>(size, group_end - number);
      const std::uint64_t* previous = number - 1;
      for (std::size_t i = 0; i < some; ++i) into[i] = previous[i + 1] - previous[i];
      number += some;
      into += some;
      size -= some;
    }
  });
}

void ResultPacker::pack_steps(std::size_t count, ArrayWriter& to) {
  const Explanations& all = *all_;
  const std::size_t end = first_ + count;
  const std::size_t first_step = all.steps.start(first_);
  const Selection views(all.steps.items.data() + first_step, all.steps.start(end) - first_step);
  pack_lists(all.steps, first_, end, to);
  to.put(all.step_times.data() + first_step, views.size());

  std::vector<StepCursor::View> before = steps_.views();
  for (const std::uint32_t view : views) ++steps_[view].next_row;
  const auto rows_of = [&](const StepCursor::View& view) {
    return steps_[view.stream->index].next_row - view.next_row;
  };
  std::erase_if(before, [&](const auto& view) { return rows_of(view) == 0; });
  std::ranges::sort(before, {}, [](const auto& view) { return view.stream->index; });
  for (const StepCursor::View& view : before) {
    pack_types(*view.stream, to);
    pack_columns(view.columns, view.next_row, rows_of(view), to);
  }
  for (const auto* parents : {&all.parent_steps, &all.parent_inputs}) {
    pack_lists(*parents, first_parent_list(all, first_), first_parent_list(all, end), to);
  }
}

}  // namespace hw
