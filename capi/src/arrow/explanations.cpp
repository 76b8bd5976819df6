#include "capi/src/arrow/explanations.hpp"

#include <numeric>

namespace hw::capi {
namespace {

ExportedArray export_positions(std::string_view name, const Lists<std::uint32_t>& lists) {
  return ExportedArray::of_lists(name, lists.ends, ExportedArray::of_numbers("item", lists.items));
}

}  // namespace

ArrowExplanations::ArrowExplanations(std::span<const Stream> streams) {
  ancestors_.reserve(streams.size());
  for (const Stream& stream : streams) ancestors_.emplace_back(stream);
}

void ArrowExplanations::add(const ExplanationCursor& why) {
  const RowView result = why.result();
  if (!results_) results_.emplace(*result.stream);
  results_->numbers.push_back(result.number);
  results_->add_derived(result, why.result_parents());

  for (std::size_t position = 0; position < why.step_count(); ++position) {
    const RowView step = why.step(position);
    Rows& view = ancestors_[step.stream->index];
    view.positions.push_back(position);
    view.add_derived(step, why.step_parents(position));
  }
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    Rows& table = ancestors_[run.table->index];
    const std::size_t count = run.numbers.size();
    std::uint32_t* positions = table.positions.extend(count);
    std::iota(positions, positions + count, run.first_position);
    table.partitions.resize(table.size + count, run.partition);
    table.numbers.append(run.numbers);
    for (std::size_t i = 0; i < count; i += run.adjacent()) {
      table.add_cells(run.input(i), run.adjacent());
    }
  }
  for (Rows& rows : ancestors_) rows.ends.push_back(rows.size);
}

void ArrowExplanations::Rows::add_cells(const RowView& first, std::size_t count) {
  for (std::size_t i = 0; i < cells.width(); ++i)
    cells[i].append(first.columns[i], first.row, count);
  size += count;
}

void ArrowExplanations::Rows::add_derived(const RowView& row,
                                          const ExplanationCursor::Parents& parents) {
  times.push_back(row.time);
  add_cells(row, 1);
  parent_steps.items.append(parents.steps);
  parent_steps.end_list();
  std::uint32_t* inputs = parent_inputs.items.extend(parents.input_count);
  for (std::size_t i = 0; i < parents.input_count; ++i) inputs[i] = parents.input(i);
  parent_inputs.end_list();
}

ExportedArray ArrowExplanations::finish(const Stream& view) {
  const Rows& results = results_ ? *results_ : results_.emplace(view);
  ExportedArray fields[] = {
      ExportedArray::of_numbers("number", results.numbers),
      results.export_times(),
      results.export_cells(),
      export_ancestors("inputs", true),
      export_ancestors("steps", false),
      export_positions("parent_steps", results.parent_steps),
      export_positions("parent_inputs", results.parent_inputs),
  };
  return ExportedArray::of_struct("", fields, results.size);
}

ExportedArray ArrowExplanations::export_ancestors(std::string_view name, bool are_inputs) {
  std::vector<ExportedArray> lists;
  for (Rows& rows : ancestors_) {
    if ((rows.stream->kind == StreamKind::table) != are_inputs) continue;
    lists.push_back(rows.export_lists());
    rows = Rows(*rows.stream);  // so that only one stream's rows are in memory twice
  }
  return ExportedArray::of_struct(name, lists, results_->size);
}

ExportedArray ArrowExplanations::Rows::export_lists() const {
  std::vector<ExportedArray> fields;
  fields.push_back(ExportedArray::of_numbers("position", positions));
  if (stream->kind == StreamKind::table) {
    fields.push_back(ExportedArray::of_numbers("partition", partitions));
    fields.push_back(ExportedArray::of_numbers("number", numbers));
    fields.push_back(export_cells());
  } else {
    fields.push_back(export_times());
    fields.push_back(export_cells());
    fields.push_back(export_positions("parent_steps", parent_steps));
    fields.push_back(export_positions("parent_inputs", parent_inputs));
  }
  return ExportedArray::of_lists(stream->name, ends,
                                 ExportedArray::of_struct("item", fields, size));
}

// A row that comes of lookup tables alone has no time.
ExportedArray ArrowExplanations::Rows::export_times() const {
  Buffer<std::uint8_t> nulls;
  for (const Time time : times) nulls.push_back(time == kNoTime ? 1 : 0);
  return ExportedArray::of_column("time", {Type::timestamp, times.data(), nullptr, nulls.data()},
                                  size);
}

ExportedArray ArrowExplanations::Rows::export_cells() const {
  return ExportedArray::of_rows("row", *stream, cells.views(), size);
}

}  // namespace hw::capi
