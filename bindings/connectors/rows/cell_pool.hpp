#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "bindings/connectors/rows/column_cells.hpp"

namespace hw::connectors {

using BatchCells = std::vector<ColumnCells>;

// Recycles the cells of batches that a pipeline has finished with, so that a steady stream touches
// no new pages. Any thread may use it.
class CellPool : public std::enable_shared_from_this<CellPool> {
 public:
  CellPool(std::vector<headwater_type> types, std::size_t rows)
      : types_(std::move(types)), rows_(rows) {}
  ~CellPool();

  // They come back when their last reference goes, and keep the pool alive until then.
  std::shared_ptr<BatchCells> take();

 private:
  void put_back(std::unique_ptr<BatchCells> cells) noexcept;

  std::vector<headwater_type> types_;
  std::size_t rows_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<BatchCells>> spare_;
  std::size_t in_use_ = 0;
};

}  // namespace hw::connectors
