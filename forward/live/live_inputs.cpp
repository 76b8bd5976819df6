#include "forward/live/live_inputs.hpp"

#include <algorithm>

#include "runtime/provenance/model/announcer.hpp"

namespace hw {
namespace {

constexpr std::size_t kSlackBytes = std::size_t{256} << 10;
constexpr std::size_t kLeastCompactedBytes = std::size_t{1} << 20;
// On average, a block is worth keeping for one live row in so many, and for so many live rows.
constexpr std::size_t kMostRowsPerLiveRow = 4;
constexpr std::size_t kFewestLiveRows = 16;

}  // namespace

bool LiveInputs::add(const InputBlockPtr& block) {
  Partition& partition = partitions_[block->ids().partition];
  partition.blocks.push_back(block);
  bytes_ += block->unpacked_bytes();
  std::uint64_t added = 0;
  for (const NumberRange& range : block->ids().ranges) added += partition.live.add(range);
  size_ += added;
  return added == block->ids().count;
}

bool LiveInputs::remove(const Ids& ids) {
  const auto found = partitions_.find(ids.partition);
  if (found == partitions_.end()) return false;
  Partition& partition = found->second;
  std::uint64_t removed = 0;
  for (const NumberRange& range : ids.ranges) removed += partition.live.remove(range);
  size_ -= removed;
  if (partition.live.size() == 0) {
    for (const InputBlockPtr& block : partition.blocks) bytes_ -= block->unpacked_bytes();
    swept_bytes_ = std::min(swept_bytes_, bytes_);
    partitions_.erase(found);
  }
  return removed == ids.count;
}

bool LiveInputs::contains(const InputId& id) const {
  const auto found = partitions_.find({id.stream, id.partition});
  return found != partitions_.end() && found->second.live.contains_any({id.number, 1});
}

LiveInputs::Row LiveInputs::find(const InputId& id) const {
  const Partition& partition = partitions_.at({id.stream, id.partition});
  while (partition.index.size() < partition.blocks.size()) {
    partition.index.add(partition.blocks[partition.index.size()]->ids());
  }
  const BlockIndex::Position position = partition.index.find(id.number);
  return {&partition.blocks[position.block], position.row};
}

bool LiveInputs::sweep() {
  if (bytes_ <= 2 * swept_bytes_ + kSlackBytes) return false;
  std::size_t blocks = 0;
  std::size_t rows = 0;
  bytes_ = 0;
  for (auto& entry : partitions_) {
    Partition& partition = entry.second;
    const auto is_live = [&](NumberRange range) { return partition.live.contains_any(range); };
    const auto is_dead = [&](const InputBlockPtr& block) {
      return std::ranges::none_of(block->ids().ranges, is_live);
    };
    if (std::erase_if(partition.blocks, is_dead) > 0) partition.index = {};
    blocks += partition.blocks.size();
    for (const InputBlockPtr& block : partition.blocks) {
      rows += block->ids().count;
      bytes_ += block->unpacked_bytes();
    }
  }
  mark_swept();
  return bytes_ > kLeastCompactedBytes &&
         (rows > kMostRowsPerLiveRow * size_ || blocks * kFewestLiveRows > size_);
}

std::vector<Ids> LiveInputs::list() const {
  std::vector<Ids> all;
  Buffer<NumberRange> ranges;
  for (const auto& [id, partition] : partitions_) {
    ranges.clear();
    partition.live.list(ranges);
    all.push_back({id, {ranges.begin(), ranges.end()}, partition.live.size()});
  }
  return all;
}

// The announcer passes over numbers that it has had, so the latest blocks go first.
void LiveInputs::restate(GraphListener& listener) const {
  Announcer announcer([&]() -> GraphListener& { return listener; });
  Buffer<std::uint64_t> numbers;
  Buffer<std::uint32_t> rows;
  for (const auto& entry : partitions_) {
    const Partition& partition = entry.second;
    for (std::size_t position = partition.blocks.size(); position-- > 0;) {
      const InputBlockPtr& block = partition.blocks[position];
      numbers.clear();
      rows.clear();
      block->ids().for_each([&](const InputId& id) {
        if (partition.live.contains_any({id.number, 1})) rows.push_back(numbers.size());
        numbers.push_back(id.number);
      });
      if (rows.empty()) continue;
      announcer.announce(announcer.partition(block->table(), entry.first.partition),
                         block->cells()->views(), {numbers.data()}, rows);
    }
  }
  announcer.send_inputs();
}

}  // namespace hw
