#include "forward/packing/result_batch.hpp"

namespace hw {
namespace {

constexpr std::size_t kKeptAncestors = std::size_t{1} << 16;

bool has_types_of(const Columns& columns, const Stream& stream) {
  if (columns.width() != stream.columns.size()) return false;
  for (std::size_t i = 0; i < columns.width(); ++i) {
    if (columns[i].type() != stream.columns[i].type) return false;
  }
  return true;
}

}  // namespace

void ResultBatch::begin(const Stream& results_of) {
  shrink();
  if (!own_cells || !has_types_of(*own_cells, results_of)) own_cells.emplace(types_of(results_of));
  own_cells->clear();
  own_numbers.clear();
  own_times.clear();
  view = &results_of;
  size = 0;
  inputs.clear();
  partitions.clear();
  input_partitions.clear();
  input_cells.clear();
  steps.clear();
  step_times.clear();
  step_cells.clear();
  parent_steps.clear();
  parent_inputs.clear();
}

void ResultBatch::finish() {
  size = own_numbers.size();
  numbers = own_numbers.data();
  times = own_times.data();
  columns = own_cells->views();
}

void ResultBatch::shrink() {
  if (inputs.items.size() + steps.items.size() > kKeptAncestors) *this = {};
}

Columns& ResultBatch::cells_of_steps(const Stream& of_view) {
  if (of_view.index >= positions_.size()) positions_.resize(of_view.index + 1, 0);
  std::uint32_t& position = positions_[of_view.index];
  if (position >= step_cells.size() || step_cells[position].stream->index != of_view.index) {
    position = step_cells.size();
    step_cells.push_back({&of_view, Columns(types_of(of_view))});
  }
  return step_cells[position].columns;
}

void StepCursor::open(const Explanations& explanations) {
  views_.clear();
  for (const auto& [stream, columns] : explanations.step_cells) {
    if (stream->index >= positions_.size()) positions_.resize(stream->index + 1);
    positions_[stream->index] = views_.size();
    views_.push_back({stream, columns.views()});
  }
}

}  // namespace hw
