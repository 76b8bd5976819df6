#pragma once

#include <map>

#include "forward/packing/input_block.hpp"

namespace hw {

// Finds the latest of one partition's blocks that has a number, a page of 64 numbers at a time.
class BlockIndex {
 public:
  struct Position {
    std::uint32_t block;  // counts them in the order in which they were added
    std::uint32_t row;
  };

  std::size_t size() const { return blocks_; }
  void add(const Ids& ids);
  // Some block must have it.
  Position find(std::uint64_t number) const;

 private:
  // The rows that one block has in one page.
  struct Piece {
    std::uint64_t numbers;  // bits
    Position first;
    std::size_t previous;  // the page's piece before this one
  };

  std::map<std::uint64_t, std::size_t> latest_;  // by page
  Buffer<Piece> pieces_;
  std::uint32_t blocks_ = 0;
};

}  // namespace hw
