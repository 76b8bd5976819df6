#include "runtime/state/frame_aggregates.hpp"

namespace hw::engine {

FrameAggregates::FrameAggregates(const plan::Frame& plan, std::span<const Type> input_types)
    : time_column_(plan.order.time.index),
      input_types_(input_types),
      fold_plans_(plan.aggregates.begin(),
                  std::ranges::find_if(plan.aggregates, &plan::Aggregate::is_holistic)),
      holistic_plans_(std::span(plan.aggregates).subspan(fold_plans_.size())),
      folds_(fold_plans_, input_types),
      cells_(holistic_plans_.empty() ? std::span<const Type>() : input_types),
      results_(fold_plans_, input_types) {}

void FrameAggregates::add(Views columns, Selection rows) {
  constexpr std::size_t kMostRows = std::numeric_limits<std::int32_t>::max();
  if (size_ + rows.size() > kMostRows) {
    fail(Code::limit, "the frames of an OVER may hold {} rows at most", kMostRows);
  }
  groups_.resize(rows.size());
  for (std::uint32_t& group : groups_) group = 2 * size_++;
  folds_.resize(2 * std::size_t{size_});
  folds_.add(columns, columns[time_column_].cells<Time>(), rows, groups_);
  cells_.append(columns, rows);
}

void FrameAggregates::finish(std::span<const Wanted> frames, Columns& into, Failures& failures) {
  merges_.clear();
  for (std::uint32_t i = 0; i < frames.size(); ++i) {
    frames[i].rows->add_groups(frames[i].frame, i, merges_);
  }
  results_.clear();
  results_.resize(frames.size());
  results_.merge(folds_, merges_.from, merges_.to);
  results_.finish(first_rows(frames.size()), into, 0, failures);
  if (!holistic_plans_.empty()) finish_holistic(frames, into, failures);
}

// One frame at a time, so that memory does not grow with their number.
void FrameAggregates::finish_holistic(std::span<const Wanted> frames, Columns& into,
                                      Failures& failures) {
  const Views cells = cells_.views();
  Groups group(holistic_plans_, input_types_);
  Buffer<std::uint32_t> places;
  group.resize(1);
  for (std::uint32_t i = 0; i < frames.size(); ++i) {
    const auto& [rows, frame] = frames[i];
    places.clear();
    for (std::int64_t row = frame.first; row < frame.end; ++row) {
      places.push_back(rows->rows[row].place);
    }
    groups_.assign(places.size(), 0);
    group.add(cells, cells[time_column_].cells<Time>(), places, groups_);
    const std::size_t known = failures.size();
    group.finish(first_rows(1), into, fold_plans_.size(), failures);
    for (Failure& failure : std::span(failures).subspan(known)) failure.row = i;
    group.clear();
    group.resize(1);
  }
}

void FrameAggregates::keep(Selection places) {
  groups_.clear();
  for (const std::uint32_t place : places) groups_.append(std::array{2 * place, 2 * place + 1});
  Groups kept(fold_plans_, input_types_);
  kept.resize(groups_.size());
  kept.merge(folds_, groups_, all_rows(groups_.size()));
  if (4 * places.size() < size_) {
    folds_ = std::move(kept);
  } else {
    // The room will soon be needed again, and copying costs less than touching new pages.
    const Buffer<std::uint32_t> all = all_rows(groups_.size());
    folds_.clear();
    folds_.resize(all.size());
    folds_.merge(kept, all, all);
  }
  cells_.keep(places);
  size_ = static_cast<std::uint32_t>(places.size());
}

void FrameAggregates::save(Saver& saver) const {
  folds_.save(saver);
  saver.columns(cells_.views(), size_);
}

void FrameAggregates::load(Loader& loader, std::uint32_t size) {
  size_ = size;
  folds_.load(loader, 2 * std::size_t{size});
  const std::vector<ColumnView> cells = loader.columns(cells_.types(), size);
  cells_.append(cells, all_rows(size));
}

}  // namespace hw::engine
