#pragma once

#include <map>
#include <vector>

#include "forward/live/block_index.hpp"
#include "runtime/provenance/model/listener.hpp"
#include "runtime/provenance/model/live_set.hpp"

namespace hw {

// The inputs that have been announced and have not expired. Their rows stay in the blocks that
// brought them, so announcing and expiry only change a LiveSet. If several blocks have a number, as
// it came again after it expired, the latest counts.
class LiveInputs {
 public:
  struct Row {
    const InputBlockPtr* block;  // borrowed until the inputs change
    std::uint32_t row;
  };

  // These return false if an input was already live, or was not, and do the rest all the same.
  bool add(const InputBlockPtr& block);
  bool remove(const Ids& ids);

  bool contains(const InputId& id) const;
  // It must be live.
  Row find(const InputId& id) const;
  std::size_t size() const { return size_; }
  // Of the blocks that it holds, were they unpacked.
  std::size_t bytes() const { return bytes_; }

  // Drops dead blocks, whenever twice as much is held as after the last time. Returns whether so
  // much of the rest is dead that a copy of the live rows would pay.
  bool sweep();
  // Says that this is such a copy.
  void mark_swept() { swept_bytes_ = bytes_; }

  // In ascending order.
  std::vector<Ids> list() const;
  // Announces them all, in no particular order.
  void restate(GraphListener& listener) const;

 private:
  struct Partition {
    LiveSet live;
    std::vector<InputBlockPtr> blocks;  // oldest first
    mutable BlockIndex index;           // made only for those who look for rows
  };

  std::map<PartitionId, Partition> partitions_;  // each has a live input
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
  std::size_t swept_bytes_ = 0;
};

}  // namespace hw
