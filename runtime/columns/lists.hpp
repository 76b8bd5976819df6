#pragma once

#include <cstdint>
#include <span>

#include "runtime/base/buffer.hpp"

namespace hw {

// Lists laid end to end, as in an Arrow list array.
template <class T>
struct Lists {
  Buffer<T> items;
  Buffer<std::uint32_t> ends;  // by list: where in `items` it ends

  std::uint32_t start(std::size_t list) const { return list == 0 ? 0 : ends[list - 1]; }
  std::span<const T> of(std::size_t list) const {
    return {items.data() + start(list), ends[list] - start(list)};
  }
  std::size_t bytes_held() const { return items.bytes_held() + ends.bytes_held(); }

  void end_list() { ends.push_back(static_cast<std::uint32_t>(items.size())); }
  void clear() {
    items.clear();
    ends.clear();
  }
};

}  // namespace hw
