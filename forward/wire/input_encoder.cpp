#include "forward/wire/input_encoder.hpp"

#include <numeric>

namespace hw {
namespace {

constexpr std::size_t kEventWords = 12;
constexpr std::size_t kColumnWords = 13;

}  // namespace

std::size_t InputEncoder::most_words(std::size_t ranges, Views columns, std::size_t first_row,
                                     std::size_t rows) {
  return kEventWords + kRangeWords * ranges + columns.size() * (kColumnWords + rows + rows / 64) +
         variable_bytes(columns, first_row, rows) / kWordBytes;
}

std::size_t InputEncoder::prepare(PartitionId partition, NumberRanges numbers, Views columns,
                                  std::size_t first_row) {
  partition_ = partition;
  numbers_.clear();
  for (const NumberRange& range : numbers) {
    std::uint64_t* first = numbers_.extend(range.count);
    std::iota(first, first + range.count, range.first);
  }
  ranges_.clear();
  for_each_strided(
      0, numbers_.size(), [&](std::size_t i) { return numbers_[i]; },
      [&](StridedRange range) { ranges_.push_back(range); });
  std::size_t words = kEventWords + kRangeWords * ranges_.size();
  columns_.clear();
  for (const ColumnView& column : columns) {
    words += columns_.emplace_back(column.from(first_row), numbers_.size()).words();
  }
  return words;
}

void InputEncoder::write_inputs(wire::Event::Builder event) const {
  auto inputs = event.initInputs();
  write_ids(partition_, ranges_, inputs.initIds());
  auto list = inputs.initColumns(columns_.size());
  for (unsigned i = 0; i < list.size(); ++i) columns_[i].write(list[i]);
}

void InputEncoder::write_expired(wire::Event::Builder event) const {
  write_ids(partition_, ranges_, event.initExpired());
}

}  // namespace hw
