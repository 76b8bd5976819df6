#pragma once

#include <cstdint>
#include <unordered_map>

#include "runtime/provenance/tracker/node.hpp"

namespace hw::tracker {

// The numbers of the inputs that were made in a tracker and have not been freed. It is a sparse
// bitmap, and is not thread-safe.
class HeldNumbers {
 public:
  bool contains(std::uint32_t partition_id, std::uint64_t number) const {
    const auto word = words_.find({partition_id, number / 64});
    return word != words_.end() && (word->second & bit(number)) != 0;
  }

  void insert(const AncestryNode& input) {
    words_[{input.partition_id, input.number / 64}] |= bit(input.number);
  }

  void erase(const AncestryNode& input) noexcept {
    const auto word = words_.find({input.partition_id, input.number / 64});
    if (word == words_.end()) return;
    word->second &= ~bit(input.number);
    if (word->second == 0) words_.erase(word);
  }

 private:
  using Key = std::pair<std::uint32_t, std::uint64_t>;  // a partition's id, and a word's index

  struct Hash {
    std::size_t operator()(const Key& key) const noexcept {
      return key.first * 0x9E3779B97F4A7C15 + key.second;
    }
  };

  static std::uint64_t bit(std::uint64_t number) { return std::uint64_t{1} << number % 64; }

  std::unordered_map<Key, std::uint64_t, Hash> words_;
};

}  // namespace hw::tracker
