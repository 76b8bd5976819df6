#include "runtime/operators/ordered_operator.hpp"

namespace hw::engine {

OrderedOperator::OrderedOperator(const OperatorArgs& args, const plan::Ordering& order)
    : Operator(args),
      order_(order),
      input_(input_types(), order.time.index),
      gathered_(input_types()),
      passed_(context_.ancestry) {
  for (const Operator* before = inputs()[0];
       &before->stream() == &stream() && before->inputs().size() == 1;
       before = before->inputs()[0]) {
    const auto* window = dynamic_cast<const OrderedOperator*>(before);
    if (window != nullptr && window->widened_rows_ != nullptr) {
      earlier_windows_.push_back(window->widened_rows_);
    }
  }
}

void OrderedOperator::advance() {
  if (is_paused_ && context_.is_congested()) return;
  const Time frontier = input_watermark(order_.time);
  is_paused_ = false;
  while (!is_paused_ && take(shifted(frontier, order_.waits_for_ties ? -1 : 0))) {
    process(rows_);
    release_retired();
    is_paused_ = context_.must_pause();
  }
  if (is_paused_) return;
  expire(frontier);
  release_retired();
  input_.end_call(frontier);
  watermark_ = shifted(frontier, -order_.lead);
}

bool OrderedOperator::take(Time limit) {
  HeldRows& rows = input_.rows;
  if (!rows.take(limit, rows_)) return false;
  if (!order_.waits_for_ties) return true;
  Buffer<std::uint32_t> ties;
  rows.take(rows.due(rows_.back()), ties, SIZE_MAX);
  rows_.append(ties);
  if (order_.tie_breaks.empty()) return true;

  const Views columns = rows.columns();
  for (std::span<std::uint32_t> rest = rows_; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && rows.due(rest[count]) == rows.due(rest[0])) ++count;
    // In a window the rows' own times differ, and come before their order of arrival.
    const auto own_time = [times = rows.times()](std::uint32_t row) { return times[row]; };
    if (!std::ranges::is_sorted(rest.first(count), {}, own_time)) {
      std::ranges::stable_sort(rest.first(count), {}, own_time);
    }
    sort_rows(columns, order_.tie_breaks, rest.first(count));
    rest = rest.subspan(count);
  }
  return true;
}

void OrderedOperator::release_retired() {
  context_.ancestry.release(retired_);
  retired_.clear();
  if (retired_.bytes_held() > 16 * kBatchRows * sizeof(Ref)) retired_ = {};
}

bool OrderedOperator::is_peer_of_previous(Selection rows, std::size_t place) const {
  return place > 0 && waiting().due(rows[place]) == waiting().due(rows[place - 1]) &&
         (order_.tie_breaks.empty() ||
          compare_rows(waiting().columns(), order_.tie_breaks, rows[place], rows[place - 1]) == 0);
}

Tick OrderedOperator::tick_of(std::uint32_t row) const {
  if (!context_.merges_by_tick()) return 0;
  const Time due = waiting().due(row) + (order_.waits_for_ties ? 1 : 0);
  return std::max(tick_reaching(due, order_.time), input_.arrival_of(row));
}

// The window functions of one SELECT run one after another, but none reads what another has looked
// up. So a row is kept without the rows that they gave it.
Ref OrderedOperator::retain(std::uint32_t row) {
  Ref ref = input_.ref_of(row);
  if (ref == kNoRef || earlier_windows_.empty()) return ref;
  retire(row);
  for (const Store* store : earlier_windows_) {
    const RowLocation at = context_.ancestry.locate(ref);
    if (&at.chunk->store == store) ref = context_.ancestry.parents_of(at).back();
  }
  context_.ancestry.hold(Refs(&ref, 1));
  return ref;
}

Batch OrderedOperator::gather(Selection rows, Views more, Lineage& lineage) {
  gathered_.clear();
  gathered_.append(waiting().columns(), rows);
  const Views own = gathered_.views();
  views_.assign(own.begin(), own.end());
  views_.insert(views_.end(), more.begin(), more.end());

  times_.clear();
  if (order_.moves_to_window_end) {
    for (const std::uint32_t row : rows) times_.push_back(waiting().due(row) + order_.time.lag);
  } else {
    append(times_, waiting().times(), rows);
  }
  ticks_.resize(rows.size());
  if (context_.merges_by_tick()) {
    std::ranges::transform(rows, ticks_.begin(), [&](std::uint32_t row) { return tick_of(row); });
  }
  return {views_, times_.data(), rows.size(), first_rows(rows.size()), &lineage, {ticks_.data()}};
}

void OrderedOperator::pass_on(Selection rows, Views more) {
  emit(gather(rows, more, passed_.begin(waiting().refs(), rows)));
  context_.count_made(rows.size());
  if (context_.ancestry.is_kept()) append(retired_, waiting().refs().data(), rows);
}

}  // namespace hw::engine
