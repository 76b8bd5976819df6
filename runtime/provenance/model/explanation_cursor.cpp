#include "runtime/provenance/model/explanation_cursor.hpp"

#include <algorithm>

namespace hw {

void ExplanationCursor::open(const Explanations& explanations, InputLookup* lookup) {
  all_ = &explanations;
  lookup_ = lookup;
  next_result_ = 0;
  for (const auto* list : {&explanations.input_cells, &explanations.step_cells}) {
    for (const Explanations::Cells& cells : *list) {
      const std::uint32_t index = cells.stream->index;
      if (index >= cells_.size()) cells_.resize(index + 1);
      cells_[index] = {cells.stream, cells.columns.views().data()};
    }
  }
}

bool ExplanationCursor::next() {
  if (next_result_ == all_->size) return false;
  result_ = next_result_++;
  find_inputs();
  find_steps();
  return true;
}

void ExplanationCursor::find_inputs() {
  const std::span<const std::uint64_t> numbers = all_->inputs.of(result_);
  input_count_ = numbers.size();
  runs_.clear();
  for (std::size_t first = 0; first < numbers.size();) {
    std::uint32_t partition_index = 0;
    std::size_t end = numbers.size();
    if (!all_->input_partitions.empty()) {
      const std::uint32_t* indexes = all_->input_partitions.data() + all_->inputs.start(result_);
      partition_index = indexes[first];
      end = first + 1;
      while (end < numbers.size() && indexes[end] == partition_index) ++end;
    }
    const PartitionId id = all_->partitions[partition_index];
    InputRun& run = runs_.emplace_back();
    run.partition = id.partition;
    run.first_position = first;
    run.numbers = numbers.subspan(first, end - first);
    run.lookup = lookup_;
    if (lookup_ != nullptr) {
      run.table = &lookup_->table(id.stream);
    } else {
      StreamCells& table = cells_[id.stream];
      run.table = table.stream;
      run.columns = table.columns;
      run.first_row = table.rows_passed;
      table.rows_passed += end - first;
    }
    first = end;
  }
}

void ExplanationCursor::find_steps() {
  const bool has_steps = !all_->steps.ends.empty();
  first_step_ = has_steps ? all_->steps.start(result_) : 0;
  steps_ = has_steps ? all_->steps.of(result_) : std::span<const std::uint32_t>();
  step_rows_.clear();
  if (all_->step_cells.size() == 1) return;
  std::uint32_t* row = step_rows_.extend(steps_.size());
  for (const std::uint32_t view : steps_) *row++ = cells_[view].rows_passed++;
}

RowView ExplanationCursor::result() const {
  return {all_->view,           0,      all_->numbers[result_], all_->times[result_],
          all_->columns.data(), result_};
}

RowView ExplanationCursor::step(std::size_t position) const {
  const StreamCells& view = cells_[steps_[position]];
  const std::size_t row = step_rows_.empty() ? first_step_ + position : step_rows_[position];
  return {view.stream,  0,  position + 1, all_->step_times[first_step_ + position],
          view.columns, row};
}

const ExplanationCursor::InputRun& ExplanationCursor::search_runs(std::size_t position) const {
  const auto starts_by_then = [&](const InputRun& run) { return run.first_position <= position; };
  return *(std::partition_point(runs_.begin(), runs_.end(), starts_by_then) - 1);
}

ExplanationCursor::Parents ExplanationCursor::parents(std::size_t list) const {
  if (all_->steps.ends.empty()) return {{}, nullptr, input_count_};
  const std::span<const std::uint32_t> inputs = all_->parent_inputs.of(list);
  return {all_->parent_steps.of(list), inputs.data(), inputs.size()};
}

}  // namespace hw
