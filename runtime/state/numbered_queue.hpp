#pragma once

#include <cstdint>

#include "runtime/base/buffer.hpp"

namespace hw::engine {

// A queue whose items keep the number that they were pushed with, counted from 0.
template <class T>
class NumberedQueue {
 public:
  explicit NumberedQueue(std::int64_t first = 0) : base_(first), first_(first) {}

  std::int64_t first() const { return first_; }
  std::int64_t end() const { return base_ + static_cast<std::int64_t>(items_.size()); }
  bool empty() const { return first_ == end(); }
  std::size_t bytes_held() const { return items_.bytes_held(); }

  T& operator[](std::int64_t number) { return items_[number - base_]; }
  const T& operator[](std::int64_t number) const { return items_[number - base_]; }
  const T& back() const { return items_.back(); }
  std::span<T> items() { return std::span(items_).subspan(first_ - base_); }
  std::span<const T> items() const { return std::span(items_).subspan(first_ - base_); }

  void push_back(const T& item) { items_.push_back(item); }

  // Calls `on_drop` with each item before `number`, and drops it.
  template <class OnDrop>
  void drop_before(std::int64_t number, OnDrop on_drop) {
    for (; first_ < number; ++first_) on_drop((*this)[first_]);
    const std::span<T> kept = items();
    if (items_.size() <= 2 * kept.size()) return;
    std::copy(kept.begin(), kept.end(), items_.begin());
    items_.resize(kept.size());
    base_ = first_;
  }

 private:
  Buffer<T> items_;
  std::int64_t base_;  // the number of items_[0]
  std::int64_t first_;
};

}  // namespace hw::engine
