#include <map>

#include "runtime/provenance/model/explanation_builder.hpp"
#include "runtime/provenance/model/listener.hpp"

// From columns to rows, for listeners that take one result at a time.
namespace hw {
namespace {

Buffer<NumberRange> ranges_of(std::span<const std::uint64_t> numbers) {
  Buffer<NumberRange> ranges;
  for (const std::uint64_t number : numbers) append_range(ranges, {number, 1});
  return ranges;
}

Trace::Slice add_values(Views columns, std::size_t row, Trace& trace) {
  const auto first = static_cast<std::uint32_t>(trace.values.size());
  for (const ColumnView& column : columns) trace.values.push_back(column.value(row));
  return {first, static_cast<std::uint32_t>(columns.size())};
}

Trace::Slice add_list(Selection list, std::vector<std::uint32_t>& all) {
  const auto first = static_cast<std::uint32_t>(all.size());
  all.insert(all.end(), list.begin(), list.end());
  return {first, static_cast<std::uint32_t>(list.size())};
}

}  // namespace

void for_each_trace(const Explanations& all, const std::function<void(const Trace&)>& visit) {
  struct Cursor {
    const Stream* stream;
    Views columns;
    std::size_t row = 0;
  };
  std::map<std::uint32_t, Cursor> cells;
  for (const auto* list : {&all.input_cells, &all.step_cells}) {
    for (const auto& each : *list) cells[each.stream->index] = {each.stream, each.columns.views()};
  }
  Trace trace;
  std::size_t list = 0;
  const auto add_parents = [&](Trace::Derived& row) {
    row.parent_steps = add_list(all.parent_steps.of(list), trace.parent_steps);
    row.parent_inputs = add_list(all.parent_inputs.of(list++), trace.parent_inputs);
  };
  for (std::size_t i = 0; i < all.size; ++i) {
    trace.clear();
    trace.number = all.numbers[i];
    trace.result = {all.view, all.times[i], add_values(all.columns, i, trace)};
    for (std::size_t edge = all.inputs.start(i); edge < all.inputs.ends[i]; ++edge) {
      const PartitionId id =
          all.partitions[all.input_partitions.empty() ? 0 : all.input_partitions[edge]];
      trace.inputs.push_back({id.stream, id.partition, all.inputs.items[edge]});
      if (all.input_cells.empty()) continue;
      Cursor& table = cells[id.stream];
      const std::int32_t column = table.stream->time_column;
      const Time time = column < 0 ? kNoTime : table.columns[column].at<Time>(table.row);
      trace.input_rows.push_back(
          {table.stream, time, add_values(table.columns, table.row++, trace)});
    }
    if (all.steps.ends.empty()) {
      trace.result.parent_inputs = add_list(all_rows(trace.inputs.size()), trace.parent_inputs);
    } else {
      add_parents(trace.result);
      for (std::size_t step = all.steps.start(i); step < all.steps.ends[i]; ++step) {
        Cursor& view = cells[all.steps.items[step]];
        trace.steps.push_back(
            {view.stream, all.step_times[step], add_values(view.columns, view.row++, trace)});
        add_parents(trace.steps.back());
      }
    }
    visit(trace);
  }
}

const Explanations& columns_of(const Trace& trace, ExplanationBuilder& builder) {
  const auto add_parents = [&](const Trace::Derived& row) {
    builder.add_parents(row.parent_steps.of(trace.parent_steps),
                        row.parent_inputs.of(trace.parent_inputs));
  };
  const Trace::Derived& result = trace.result;
  builder.begin(*result.view, trace.number, result.time, result.values.of(trace.values));
  add_parents(result);
  for (const Trace::Derived& step : trace.steps) {
    builder.add_step(*step.view, step.time, step.values.of(trace.values));
    add_parents(step);
  }
  for (std::size_t i = 0; i < trace.inputs.size(); ++i) {
    const InputId& id = trace.inputs[i];
    builder.add_input({.index = id.stream}, id.partition, id.number);
    if (trace.input_rows.empty()) continue;
    const Trace::InputRow& row = trace.input_rows[i];
    builder.add_input_cells(*row.table, row.values.of(trace.values));
  }
  return builder.finish();
}

void GraphListener::on_inputs(const Stream& table, std::uint32_t partition,
                              std::span<const std::uint64_t> numbers, Views columns) {
  on_inputs(table, partition, NumberRanges(ranges_of(numbers)), columns);
}

void GraphListener::on_result(const Trace& trace) {
  ExplanationBuilder builder;
  on_results(columns_of(trace, builder));
}

void GraphListener::on_expired(const Stream& table, std::uint32_t partition,
                               std::span<const std::uint64_t> numbers) {
  on_expired(table, partition, NumberRanges(ranges_of(numbers)));
}

}  // namespace hw
