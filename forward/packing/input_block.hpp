#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "forward/packing/ids.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"

namespace hw {

// The rows of one `inputs` event. Most are never looked at again, so their cells stay packed until
// someone asks. One thread at a time may use it.
class InputBlock {
 public:
  // `event` is a whole `packedInputs`, whose cells have not been checked.
  InputBlock(std::shared_ptr<const Stream> table, Ids ids, std::string_view event);
  InputBlock(std::shared_ptr<const Stream> table, Ids ids, Columns cells);

  const Stream& table() const { return *table_; }
  const Ids& ids() const { return ids_; }
  std::optional<std::uint32_t> row_of(std::uint64_t number) const;

  // Throws Code::corrupt if they are malformed. A CellCache saves unpacking them every time.
  std::shared_ptr<const Columns> cells() const;

  // About how much memory it took when it was made, and how much it would with its cells unpacked.
  std::size_t bytes() const { return bytes_; }
  std::size_t unpacked_bytes() const { return bytes_ + 8 * table_->columns.size() * ids_.count; }

 private:
  friend class CellCache;

  std::shared_ptr<const Stream> table_;
  Ids ids_;
  std::size_t bytes_;

  mutable std::string packed_;
  mutable std::shared_ptr<const Columns> cells_;
  mutable const ColumnView* cached_ = nullptr;  // the views of `cells_`, once a cache has them
  mutable int times_cached_ = 0;
  mutable Buffer<std::uint32_t> first_rows_;  // of each range, once a row has been looked for
};

using InputBlockPtr = std::shared_ptr<const InputBlock>;

// Keeps the cells of the latest blocks unpacked. A block that is wanted again and again stays
// unpacked for as long as it lasts, so that results with inputs in very many blocks are not slow.
class CellCache {
 public:
  // These are good until the next call.
  const ColumnView* columns(const InputBlockPtr& block) {
    return block->cached_ != nullptr ? block->cached_ : add(block);
  }
  RowView row(const InputBlockPtr& block, std::uint32_t row, std::uint64_t number);

 private:
  const ColumnView* add(const InputBlockPtr& block);
  void drop_oldest();

  std::deque<InputBlockPtr> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace hw
