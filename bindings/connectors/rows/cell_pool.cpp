#include "bindings/connectors/rows/cell_pool.hpp"

#include <atomic>

namespace hw::connectors {
namespace {

// No memory limit counts spare cells, so all the pools of a process keep only this much.
constexpr std::size_t kMostSpareBytes = 16 << 20;
std::atomic<std::size_t> spare_bytes = 0;

std::size_t bytes_held(const BatchCells& cells) {
  std::size_t bytes = 0;
  for (const ColumnCells& column : cells) bytes += column.bytes_held();
  return bytes;
}

}  // namespace

CellPool::~CellPool() {
  for (const auto& cells : spare_) spare_bytes -= bytes_held(*cells);
}

std::shared_ptr<BatchCells> CellPool::take() {
  std::unique_ptr<BatchCells> cells;
  {
    const std::lock_guard lock(mutex_);
    if (!spare_.empty()) {
      cells = std::move(spare_.back());
      spare_.pop_back();
    } else if (spare_.capacity() <= in_use_) {
      spare_.reserve(2 * in_use_ + 1);  // so that putting back cannot fail
    }
    ++in_use_;
  }
  if (cells) {
    spare_bytes -= bytes_held(*cells);
  } else {
    cells = std::make_unique<BatchCells>();
    cells->reserve(types_.size());
    for (const headwater_type type : types_) cells->emplace_back(type, rows_);
  }
  return {cells.release(), [pool = shared_from_this()](BatchCells* used) {
            pool->put_back(std::unique_ptr<BatchCells>(used));
          }};
}

void CellPool::put_back(std::unique_ptr<BatchCells> cells) noexcept {
  const std::size_t bytes = bytes_held(*cells);
  const std::lock_guard lock(mutex_);
  --in_use_;
  if (spare_bytes + bytes > kMostSpareBytes) return;
  spare_bytes += bytes;
  spare_.push_back(std::move(cells));
}

}  // namespace hw::connectors
