#pragma once

#include "forward/wire/column_encoder.hpp"
#include "forward/wire/strides.hpp"
#include "runtime/provenance/model/number_range.hpp"

namespace hw {

// Writes the `inputs` and `expired` events of version 1, reusing its space from one to the next.
class InputEncoder {
 public:
  // The most words that `prepare` could give, found without reading the cells.
  static std::size_t most_words(std::size_t ranges, Views columns, std::size_t first_row,
                                std::size_t rows);

  // Borrows the cells, which an expiry has none of. Returns the most words that the event takes.
  std::size_t prepare(PartitionId partition, NumberRanges numbers, Views columns = {},
                      std::size_t first_row = 0);
  void write_inputs(wire::Event::Builder event) const;
  void write_expired(wire::Event::Builder event) const;

 private:
  PartitionId partition_;
  Buffer<std::uint64_t> numbers_;
  std::vector<StridedRange> ranges_;
  std::vector<ColumnEncoder> columns_;
};

}  // namespace hw
