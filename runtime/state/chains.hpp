#pragma once

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/columns/column.hpp"

namespace hw::engine {

// Records which group each item of a growing list belongs to. Each item links to the previous item
// of its group, so adding items writes sequentially and allocates nothing for each group.
class Chains {
 public:
  void resize(std::size_t groups) { last_.resize(groups, kNone); }
  std::size_t bytes_held() const { return last_.bytes_held() + previous_.bytes_held(); }

  void clear() {
    last_.clear();
    previous_.clear();
  }

  // Adds the next items, one to each of `groups`.
  void add(Selection groups) {
    if (previous_.size() + groups.size() >= kNone) {
      fail(Code::limit, "a window may hold {} rows at most", kNone - 1);
    }
    auto item = static_cast<std::uint32_t>(previous_.size());
    std::uint32_t* previous = previous_.extend(groups.size());
    std::uint32_t* last = last_.data();
    for (const std::uint32_t group : groups) *previous++ = std::exchange(last[group], item++);
  }

  // Appends `of(item)` for the group's items, in the order that they were added.
  template <class T, class Of>
  void collect(std::uint32_t group, Buffer<T>& into, Of of) const {
    const std::size_t first = into.size();
    for (std::uint32_t item = last_[group]; item != kNone; item = previous_[item]) {
      into.push_back(of(item));
    }
    std::reverse(into.begin() + first, into.end());
  }

  // The group of each item.
  Buffer<std::uint32_t> groups() const {
    Buffer<std::uint32_t> by_item;
    by_item.resize(previous_.size());
    for (std::uint32_t group = 0; group < last_.size(); ++group) {
      if (last_[group] != kNone) by_item[last_[group]] = group;
    }
    for (std::size_t item = previous_.size(); item-- > 0;) {
      if (previous_[item] != kNone) by_item[previous_[item]] = by_item[item];
    }
    return by_item;
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  Buffer<std::uint32_t> last_;      // by group
  Buffer<std::uint32_t> previous_;  // by item
};

}  // namespace hw::engine
