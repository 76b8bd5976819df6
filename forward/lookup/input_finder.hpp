#pragma once

#include <list>
#include <map>
#include <span>

#include "forward/lookup/run_index.hpp"
#include "forward/lookup/wanted_inputs.hpp"

namespace hw {

// An event of a run.
struct EventPosition {
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  std::size_t segment = 0;
  std::uint32_t block = 0;
  std::uint32_t event = 0;  // counts those of its block

  auto operator<=>(const EventPosition&) const = default;
};

// Finds inputs by id. A number may come again once it has expired, so what counts is the last that
// was said of it before some position. It keeps the blocks that it read last, as neighbouring
// results share them.
class InputFinder final : public InputLookup {
 public:
  explicit InputFinder(RunIndexPtr run) : run_(std::move(run)) {}

  // Finds the inputs of the result that lies at `position`, so that `find` can give them until the
  // next call. Throws Code::corrupt if one is missing.
  void locate(const ExplanationCursor& result, EventPosition position);
  RowView find(const InputId& id) override;
  const Stream& table(std::uint32_t index) override { return *run_->streams[index]; }

  struct Found {
    InputBlockPtr rows;
    std::uint32_t row = 0;
    bool is_restated = false;  // the segment's snapshot has the id
  };
  // The segment's last input with this id.
  std::optional<Found> find_in_segment(const InputId& id, std::size_t segment);

  // The ids are distinct and ascending.
  std::vector<bool> are_live(std::span<const InputId> ids);

  // The last that it has come across, or empty.
  const std::string& damage() const { return damage_; }

 private:
  // An `inputs` event, or else an `expired` one.
  struct Mention {
    const Ids& ids() const { return inputs ? inputs->ids() : expired; }

    std::uint32_t event;
    InputBlockPtr inputs;
    Ids expired;
  };

  struct Contents {
    EventPosition start;
    std::size_t bytes = 0;
    std::vector<Mention> mentions;
    std::string damage;
  };

  struct Location {
    std::uint32_t block;  // in `located_blocks_`
    std::uint32_t row;
  };

  template <class Visit>
  void search_back(EventPosition before, EventPosition until, const WantedInputs& wanted,
                   Visit&& visit);
  void locate_in_next_snapshot(EventPosition position);
  void note_locations(const Mention& mention);
  const Contents& contents_of(EventPosition start);
  Contents read(EventPosition start) const;

  RunIndexPtr run_;
  std::list<Contents> recent_;  // the latest first
  std::map<EventPosition, std::list<Contents>::iterator> cached_;
  std::size_t cached_bytes_ = 0;
  std::string damage_;

  // The inputs of one result.
  WantedInputs wanted_;
  Buffer<Location> locations_;
  std::vector<InputBlockPtr> located_blocks_;
  CellCache cells_;
};

}  // namespace hw
