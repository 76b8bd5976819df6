#pragma once

#include <bitset>
#include <map>
#include <unordered_map>

#include "runtime/provenance/columnar/segment.hpp"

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

  using PageId = std::pair<const Store*, std::uint64_t>;

  struct Hash {
    std::size_t operator()(const PageId& id) const {
      return id.second * 31 + id.first->partition + id.first->rank;
    }
  };

  std::unordered_map<PageId, Page, Hash> pages_;
  std::map<Time, Buffer<Input>> by_time_;
};

}  // namespace hw::engine
