#include "forward/live/block_index.hpp"

#include "runtime/base/bitmap.hpp"

namespace hw {

void BlockIndex::add(const Ids& ids) {
  std::uint32_t row = 0;
  std::size_t last_page = SIZE_MAX;
  for (const NumberRange& range : ids.ranges) {
    for_each_word(range.first, range.count, [&](std::size_t page, std::uint64_t numbers) {
      if (std::exchange(last_page, page) != page) {
        const std::size_t previous = std::exchange(latest_[page], pieces_.size());
        pieces_.push_back({0, {blocks_, row}, previous});
      }
      pieces_.back().numbers |= numbers;
      row += count_bits(numbers);
    });
  }
  ++blocks_;
}

BlockIndex::Position BlockIndex::find(std::uint64_t number) const {
  const std::uint64_t bit = std::uint64_t{1} << number % 64;
  const Piece* piece = &pieces_[latest_.at(number / 64)];
  while ((piece->numbers & bit) == 0) piece = &pieces_[piece->previous];
  return {piece->first.block, piece->first.row + count_bits(piece->numbers & (bit - 1))};
}

}  // namespace hw
