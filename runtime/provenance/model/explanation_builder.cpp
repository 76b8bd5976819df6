#include "runtime/provenance/model/explanation_builder.hpp"

namespace hw {
namespace {

void append_row(Columns& columns, std::span<const Value> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    columns[column].append(cells[column]);
  }
}

}  // namespace

void ExplanationBuilder::begin(const Stream& view, std::uint64_t number, Time time, Row cells) {
  number_ = number;
  time_ = time;
  append_row(result_.emplace(types_of(view)), cells);
  built_ = {&view, 1, &number_, &time_, result_->views()};
}

void ExplanationBuilder::add_input(const Stream& table, std::uint32_t partition,
                                   std::uint64_t number) {
  std::vector<PartitionId>& partitions = built_.partitions;
  if (const PartitionId id{table.index, partition}; partitions.empty() || partitions.back() != id) {
    if (partitions.size() == 1) built_.input_partitions.assign(built_.inputs.items.size(), 0);
    partitions.push_back(id);
  }
  if (partitions.size() > 1) built_.input_partitions.push_back(partitions.size() - 1);
  built_.inputs.items.push_back(number);
}

void ExplanationBuilder::add_input_cells(const Stream& table, Row cells) {
  add_cells(built_.input_cells, table, cells);
}

void ExplanationBuilder::add_step(const Stream& view, Time time, Row cells) {
  built_.steps.items.push_back(view.index);
  built_.step_times.push_back(time);
  add_cells(built_.step_cells, view, cells);
}

void ExplanationBuilder::add_parents(Selection steps, Selection inputs) {
  built_.parent_steps.items.append(steps);
  built_.parent_steps.end_list();
  built_.parent_inputs.items.append(inputs);
  built_.parent_inputs.end_list();
}

const Explanations& ExplanationBuilder::finish() {
  built_.inputs.end_list();
  if (built_.steps.items.empty()) {
    built_.parent_steps.clear();
    built_.parent_inputs.clear();
  } else {
    built_.steps.end_list();
  }
  return built_;
}

void ExplanationBuilder::add_cells(std::vector<Explanations::Cells>& list, const Stream& stream,
                                   Row cells) {
  if (stream.index >= cells_of_.size()) cells_of_.resize(stream.index + 1, 0);
  std::uint32_t& at = cells_of_[stream.index];
  if (at >= list.size() || list[at].stream != &stream) {
    at = list.size();
    list.push_back({&stream, Columns(types_of(stream))});
  }
  append_row(list[at].columns, cells);
}

}  // namespace hw
