#include "runtime/state/due_queue.hpp"

namespace hw::engine {

std::size_t DueQueue::bytes_held() const {
  std::size_t bytes = sizeof(DueQueue) + ready_.bytes_held();
  for (const Buffer<Entry>& bucket : buckets_) bytes += bucket.bytes_held();
  return bytes;
}

void DueQueue::pop(Time limit, std::size_t most, Buffer<std::uint32_t>& rows) {
  if (!std::exchange(is_ready_sorted_, true)) {
    std::sort(ready_.begin() + ready_front_, ready_.end(), [](const Entry& a, const Entry& b) {
      return std::tie(a.key, a.row) < std::tie(b.key, b.row);
    });
  }
  while (most > 0 && (!ready_.empty() || refill(limit))) {
    const std::size_t count = std::min(most, ready_.size() - ready_front_);
    std::uint32_t* to = rows.extend(count);
    for (std::size_t i = 0; i < count; ++i) to[i] = ready_[ready_front_ + i].row;
    most -= count;
    size_ -= count;
    ready_front_ += count;
    if (ready_front_ < ready_.size()) break;
    ready_.clear();
    ready_front_ = 0;
  }
}

bool DueQueue::refill(Time limit) {
  constexpr std::size_t kSmallBucket = 4096;  // bytes
  if (filled_ == 0) return false;
  const int lowest = std::countr_zero(filled_);
  if (least_keys_[lowest] > key_of(limit)) return false;
  last_key_ = least_keys_[lowest];
  filled_ &= filled_ - 1;
  Buffer<Entry>& bucket = buckets_[lowest];
  for (const Entry& entry : bucket) place(entry);  // each goes to a lower one
  bucket.clear();
  // Otherwise every bucket might come to keep room for all the rows.
  if (bucket.bytes_held() > kSmallBucket && bytes_held() > 4 * size_ * sizeof(Entry)) bucket = {};
  return true;
}

void DueQueue::list(Buffer<std::uint32_t>& rows) const {
  for (const Entry& entry : std::span(ready_).subspan(ready_front_)) rows.push_back(entry.row);
  for (const Buffer<Entry>& bucket : buckets_) {
    for (const Entry& entry : bucket) rows.push_back(entry.row);
  }
}

void DueQueue::renumber(const std::uint32_t* new_rows) {
  for (Entry& entry : std::span(ready_).subspan(ready_front_)) entry.row = new_rows[entry.row];
  for (Buffer<Entry>& bucket : buckets_) {
    for (Entry& entry : bucket) entry.row = new_rows[entry.row];
  }
}

}  // namespace hw::engine
