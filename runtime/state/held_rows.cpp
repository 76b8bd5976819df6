#include "runtime/state/held_rows.hpp"

#include <functional>

namespace hw::engine {

std::size_t HeldRows::bytes_held() const {
  return columns_.bytes_held() + times_.bytes_held() + refs_.bytes_held() + queue_.bytes_held() +
         heap_.bytes_held();
}

void HeldRows::add(const Batch& batch) {
  const auto first = static_cast<std::uint32_t>(size());
  columns_.append_ascending(batch.columns, batch.rows);
  append(times_, batch.times, batch.rows);
  batch.lineage->hold(batch.rows, refs_);
  enqueue_from(first);
}

void HeldRows::enqueue_from(std::uint32_t first_row) {
  const Time* dues = due_column_ ? columns_[*due_column_].view().cells<Time>() : nullptr;
  for (std::uint32_t row = first_row; row < size(); ++row) {
    const Entry entry{dues == nullptr ? 0 : dues[row], row};
    if (queued().empty() || queue_.back().due <= entry.due) {
      queue_.push_back(entry);
    } else {
      heap_.push_back(entry);
      std::push_heap(heap_.begin(), heap_.end(), std::greater());
    }
  }
}

bool HeldRows::take(Time limit, Buffer<std::uint32_t>& rows) {
  rows.clear();
  while (rows.size() < kBatchRows && !(queued().empty() && heap_.empty())) {
    const bool from_heap = !heap_.empty() && (queued().empty() || heap_[0] < queued()[0]);
    const Entry next = from_heap ? heap_[0] : queued()[0];
    if (next.due > limit) break;
    rows.push_back(next.row);
    if (from_heap) {
      std::pop_heap(heap_.begin(), heap_.end(), std::greater());
      heap_.pop_back();
    } else {
      ++queue_front_;
    }
  }
  return !rows.empty();
}

Buffer<std::uint32_t> HeldRows::waiting() const {
  Buffer<std::uint32_t> rows;
  for (const Entry& entry : queued()) rows.push_back(entry.row);
  for (const Entry& entry : heap_) rows.push_back(entry.row);
  if (!heap_.empty()) std::sort(rows.begin(), rows.end());
  return rows;
}

bool HeldRows::compact(Buffer<std::uint32_t>& kept) {
  const std::size_t live = queued().size() + heap_.size();
  if (!worth_compacting(size() - live, live, bytes_held())) return false;
  kept = waiting();
  columns_.keep(kept);
  keep(times_, kept);
  keep(refs_, kept);
  queue_ = {};
  queue_front_ = 0;
  heap_ = {};
  enqueue_from(0);
  return true;
}

void HeldRows::list_holds(Buffer<Ref>& into) const {
  if (!refs_.empty()) append(into, refs_.data(), waiting());
}

void HeldRows::save(Saver& saver) const {
  const Buffer<std::uint32_t> rows = waiting();
  Buffer<Time> times;
  append(times, times_.data(), rows);
  saver.array<Time>(times);
  Columns values(columns_.types());
  values.append(columns(), rows);
  saver.columns(values.views(), rows.size());
  Buffer<Ref> refs;
  list_holds(refs);
  saver.refs(refs);
}

void HeldRows::load(Loader& loader) {
  times_.append(loader.times());
  const std::vector<ColumnView> values = loader.columns(columns_.types(), size());
  columns_.append(values, all_rows(size()));
  Loader::expect(!due_column_ || columns_[*due_column_].view().nulls == nullptr);
  loader.held_refs(size(), refs_);
  enqueue_from(0);
}

}  // namespace hw::engine
