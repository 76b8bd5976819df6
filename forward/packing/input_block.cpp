#include "forward/packing/input_block.hpp"

#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_inputs.hpp"

namespace hw {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{2} << 20;
// A block is read for its announcement, its first result and its expiry, however it is used.
constexpr int kMostTimesUnpacked = 4;

std::size_t overhead_of(const Ids& ids) {
  return sizeof(InputBlock) + ids.ranges.size() * sizeof(NumberRange);
}

}  // namespace

InputBlock::InputBlock(std::shared_ptr<const Stream> table, Ids ids, std::string_view event)
    : table_(std::move(table)),
      ids_(std::move(ids)),
      bytes_(overhead_of(ids_) + event.size()),
      packed_(event) {}

InputBlock::InputBlock(std::shared_ptr<const Stream> table, Ids ids, Columns cells)
    : table_(std::move(table)),
      ids_(std::move(ids)),
      bytes_(overhead_of(ids_) + cells.bytes_held()),
      cells_(std::make_shared<const Columns>(std::move(cells))) {}

std::optional<std::uint32_t> InputBlock::row_of(std::uint64_t number) const {
  const std::size_t range = ids_.range_of(number);
  if (range == ids_.ranges.size()) return std::nullopt;
  if (first_rows_.empty()) {
    std::uint32_t* first = first_rows_.extend(ids_.ranges.size());
    std::uint32_t row = 0;
    for (const NumberRange& each : ids_.ranges) *first++ = std::exchange(row, row + each.count);
  }
  return first_rows_[range] + (number - ids_.ranges[range].first);
}

std::shared_ptr<const Columns> InputBlock::cells() const {
  if (cells_) return cells_;
  // The event calls a DECIMAL text, so the types are the table's.
  ArrayReader from(packed_);
  Ids ids;
  check_types(unpack_input_ids(from, ids), *table_);
  auto cells = std::make_shared<Columns>(types_of(*table_));
  unpack_columns(from, ids.count, *cells);
  return cells;
}

RowView CellCache::row(const InputBlockPtr& block, std::uint32_t row, std::uint64_t number) {
  const ColumnView* cells = columns(block);
  const Stream& table = block->table();
  return {&table, block->ids().partition.partition, number, event_time(table, cells, row), cells,
          row};
}

const ColumnView* CellCache::add(const InputBlockPtr& block) {
  while (bytes_ > kCacheBytes || (!blocks_.empty() && blocks_.front().use_count() == 1))
    drop_oldest();
  block->cells_ = block->cells();
  if (++block->times_cached_ < kMostTimesUnpacked) {
    blocks_.push_back(block);
    bytes_ += block->bytes() + block->cells_->bytes_held();
  }
  return block->cached_ = block->cells_->views().data();
}

void CellCache::drop_oldest() {
  const InputBlock& block = *blocks_.front();
  if (block.packed_.empty() && blocks_.front().use_count() > 1) {
    ArrayWriter event;
    pack_inputs(block.table(), block.ids().partition.partition, block.ids().ranges,
                block.cells_->views(), 0, event);
    block.packed_ = event.finish();
  }
  bytes_ -= block.bytes() + block.cells_->bytes_held();
  block.cells_.reset();
  block.cached_ = nullptr;
  blocks_.pop_front();
}

}  // namespace hw
