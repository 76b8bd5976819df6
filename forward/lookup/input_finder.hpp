#pragma once

#include <list>
#include <map>
#include <span>

#include "forward/lookup/run_index.hpp"

namespace hw {

// A block of a run.
struct BlockPosition {
  std::size_t segment = 0;
  std::uint32_t block = 0;

  auto operator<=>(const BlockPosition&) const = default;
};

// Finds inputs by id. It keeps the blocks that it read last, as neighbouring results share them.
class InputFinder {
 public:
  explicit InputFinder(RunIndexPtr run) : run_(std::move(run)) {}

  // Adds `input_rows` to the trace of a result that lies at `position`. Their text lasts until the
  // next call. Throws Code::corrupt if one is missing.
  void add_rows(Trace& trace, BlockPosition position);

  struct Found {
    InputBlockPtr rows;
    std::size_t row = 0;
    bool is_restated = false;  // by the segment's snapshot
  };
  std::optional<Found> find_in_segment(const InputId& id, std::size_t segment);

  // The ids are distinct and ascending.
  std::vector<bool> are_live(std::span<const InputId> ids);

  // The last that it has come across, or empty.
  const std::string& damage() const { return damage_; }

 private:
  struct Contents {
    BlockPosition position;
    std::size_t bytes = 0;
    std::vector<InputBlockPtr> inputs;
    std::vector<Ids> expired;
    std::string damage;
  };
  class Wanted;

  template <class Visit>
  void search_back(BlockPosition from, bool with_expired, const Wanted& wanted, Visit&& visit);
  const Contents& contents_of(BlockPosition position);
  Contents read(BlockPosition position) const;

  RunIndexPtr run_;
  std::list<Contents> recent_;  // the latest first
  std::map<BlockPosition, std::list<Contents>::iterator> cached_;
  std::size_t cached_bytes_ = 0;
  std::list<std::string> texts_;  // a deque would allocate when it is moved
  std::string damage_;
};

}  // namespace hw
