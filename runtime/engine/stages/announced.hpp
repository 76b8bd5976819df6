#pragma once

#include <bitset>
#include <map>
#include <unordered_map>

#include "runtime/engine/ancestry/segment.hpp"

namespace hw::engine {

// The live inputs of a feed that several workers fill. An input may have copies on all of them,
// which no count can follow, so it is known by its id and expires by its time.
class Announced {
 public:
  // False if it is live already.
  bool add(Store& store, std::uint64_t number, Time time);
  // Moves those before the horizon to their stores' `expired`.
  void expire(Time horizon);

 private:
  static constexpr std::size_t kNumbersInPage = 1024;

  struct Input {
    Store* store;
    std::uint64_t number;
  };

  struct Page {
    std::bitset<kNumbersInPage> is_live;
    std::size_t count = 0;
  };

  std::unordered_map<const Store*, std::unordered_map<std::uint64_t, Page>> pages_;
  std::map<Time, Buffer<Input>> by_time_;
};

}  // namespace hw::engine
