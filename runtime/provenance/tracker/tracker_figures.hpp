#pragma once

#include "runtime/columns/stream.hpp"
#include "runtime/provenance/model/figures.hpp"

namespace hw::tracker {

class Tracker;

// Reads a tracker's figures as they stand. It never takes the EventSequencer's lock, whose holder
// may be waiting for the journal's thread, which asks for them.
class TrackerFigures final : public FigureSource {
 public:
  explicit TrackerFigures(Tracker& tracker) : tracker_(tracker) {}

  std::vector<std::string> streams() const override;
  std::optional<std::int64_t> find(std::string_view stream, Stat stat) const override;

 private:
  std::optional<std::int64_t> of_stream(const Stream& stream, Stat stat) const;
  std::optional<std::int64_t> of_whole(Stat stat) const;

  Tracker& tracker_;
};

}  // namespace hw::tracker
