#pragma once

#include "runtime/state/frame_rows.hpp"
#include "runtime/state/groups.hpp"

namespace hw::engine {

// The aggregates of an OVER clause, for the rows of all keys. A row is known by its place. Folds
// are kept as FrameRows describes. Holistic aggregates go over each frame's rows again, so for them
// the rows' cells are kept.
class FrameAggregates {
 public:
  // A frame whose aggregates are wanted.
  struct Wanted {
    const FrameRows* rows;
    FrameRows::Frame frame;
  };

  FrameAggregates(const plan::Frame& plan, std::span<const Type> input_types);

  std::uint32_t size() const { return size_; }
  std::size_t bytes_held() const { return folds_.bytes_held() + cells_.bytes_held(); }

  // The rows get the next places.
  void add(Views columns, Selection rows);
  void merge(const FrameRows::Merges& merges) { folds_.merge(folds_, merges.from, merges.to); }
  // Appends a row to `into` for each of up to kBatchRows frames. A Failure's row is an index there.
  void finish(std::span<const Wanted> frames, Columns& into, Failures& failures);

  // Keeps only these rows, which get the places from 0 on.
  void keep(Selection places);
  void save(Saver& saver) const;
  void load(Loader& loader, std::uint32_t size);

 private:
  void finish_holistic(std::span<const Wanted> frames, Columns& into, Failures& failures);

  std::size_t time_column_;
  std::span<const Type> input_types_;
  std::span<const plan::Aggregate> fold_plans_;
  std::span<const plan::Aggregate> holistic_plans_;
  std::uint32_t size_ = 0;
  Groups folds_;
  Columns cells_;  // has no columns unless there are holistic aggregates

  Groups results_;
  FrameRows::Merges merges_;
  Buffer<std::uint32_t> groups_;
};

}  // namespace hw::engine
