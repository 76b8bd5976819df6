#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "forward/wire/input_block.hpp"

namespace hw {

// The inputs that have been announced and have not expired. Rows stay in the blocks that brought
// them, and are found and marked dead a page of 64 numbers at a time.
class LiveInputs {
 public:
  struct Row {
    const InputBlockPtr* block = nullptr;  // borrowed until the inputs change
    std::uint32_t place = 0;
  };

  // These return false if an input was already live, or was not, and do the rest all the same.
  bool add(const InputBlockPtr& block);
  bool remove(const Ids& ids);

  // Without a block if it is not live.
  Row find(const InputId& id) const;
  std::size_t size() const { return size_; }

  // Whether so much of what is held is dead that copying out the rest would pay.
  bool is_wasteful() const;
  // Says that this is such a copy.
  void mark_packed();

  // Calls visit(id, row) in ascending order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const auto& [key, page] : pages_) {
      for (std::uint64_t rest = page.live; rest != 0; rest &= rest - 1) {
        const int bit = std::countr_zero(rest);
        visit(InputId{key.stream, key.partition, key.number + bit}, row_of(page, bit));
      }
    }
  }

 private:
  // The rows that one block has in one page.
  struct Piece {
    std::uint64_t present;
    std::uint64_t live;
    std::uint32_t block;
    std::uint32_t first_row;
  };

  struct Page {
    std::uint64_t live = 0;
    std::vector<Piece> pieces;
  };

  struct Held {
    InputBlockPtr block;
    std::size_t live = 0;
    std::size_t row_bytes = 0;
  };

  Row row_of(const Page& page, int bit) const;
  std::uint32_t hold(const InputBlockPtr& block);
  void release(std::uint32_t block, std::size_t rows);

  std::map<InputId, Page> pages_;  // by their first number
  std::vector<Held> blocks_;
  std::vector<std::uint32_t> free_blocks_;
  std::unordered_map<const Words*, std::size_t> messages_;  // how many blocks lie in each

  std::size_t size_ = 0;
  std::size_t live_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  std::size_t packed_ratio_ = 1;  // of held to live bytes
};

}  // namespace hw
