#include "runtime/engine/state/held_rows.hpp"

#include <functional>

namespace hw {

std::size_t HeldRows::bytes_held() const {
  return columns_.bytes_held() + times_.bytes_held() + refs_.bytes_held() + queue_.bytes_held() +
         heap_.bytes_held();
}

void HeldRows::add(const Batch& batch, Selection rows, const Time* due) {
  auto number = static_cast<std::uint32_t>(size());
  for (const std::uint32_t row : rows) {
    const Entry entry{due == nullptr ? 0 : due[row], number++};
    if (queued().empty() || queue_.back().due <= entry.due) {
      queue_.push_back(entry);
    } else {
      heap_.push_back(entry);
      std::push_heap(heap_.begin(), heap_.end(), std::greater());
    }
  }
  columns_.append_ascending(batch.columns, rows);
  append(times_, batch.times, rows);
  batch.lineage->hold(rows, refs_);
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

bool HeldRows::compact(Buffer<std::uint32_t>& kept) {
  const std::size_t waiting = queued().size() + heap_.size();
  if (!worth_compacting(size() - waiting, waiting, bytes_held())) return false;
  Buffer<Entry> entries;
  entries.append(queued());
  entries.append(heap_);
  std::sort(entries.begin(), entries.end(), [](Entry a, Entry b) { return a.row < b.row; });
  kept.clear();
  for (Entry& entry : entries) {
    kept.push_back(entry.row);
    entry.row = static_cast<std::uint32_t>(kept.size() - 1);
  }
  if (!heap_.empty()) std::sort(entries.begin(), entries.end());
  queue_.swap(entries);
  queue_front_ = 0;
  heap_ = {};
  columns_.keep(kept);
  keep(times_, kept);
  keep(refs_, kept);
  return true;
}

void HeldRows::list_holds(Buffer<Ref>& into) const {
  if (refs_.empty()) return;
  for (const Entries entries : {queued(), Entries(heap_)}) {
    for (const Entry& entry : entries) into.push_back(refs_[entry.row]);
  }
}

}  // namespace hw
