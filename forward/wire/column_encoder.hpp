#pragma once

#include "forward/wire/wire.hpp"
#include "runtime/columns/column.hpp"

namespace hw {

// Chooses the narrowest form for some cells, which it borrows, and writes them.
class ColumnEncoder {
 public:
  ColumnEncoder(const ColumnView& cells, std::size_t rows);

  std::size_t words() const;  // at most
  void write(wire::Column::Builder column) const;

 private:
  void write_integers(wire::Column::Builder column) const;

  ColumnView cells_;
  std::size_t rows_;
  std::int64_t base_ = 0;
  std::size_t width_ = 8;
};

}  // namespace hw
