#include "capi/src/explanation.hpp"

#include <algorithm>

namespace hw::capi {

Explanation::Explanation(const Trace& trace, StreamCatalog& catalog) : headwater_explanation() {
  copy_values(trace);
  // Rows point at each other, so neither vector may move once it is pointed into.
  rows_.reserve(1 + trace.steps.size() + trace.inputs.size());
  parents_.reserve(trace.parent_steps.size() + trace.parent_inputs.size());
  result = rows_.data();
  steps = result + 1;
  step_count = trace.steps.size();
  inputs = steps + step_count;
  input_count = trace.inputs.size();

  const auto add_derived = [&](const Trace::Derived& row, std::uint64_t number) {
    const std::size_t first = parents_.size();
    for (const auto step : row.parent_steps.of(trace.parent_steps)) {
      parents_.push_back(steps + step);
    }
    for (const auto input : row.parent_inputs.of(trace.parent_inputs)) {
      parents_.push_back(inputs + input);
    }
    rows_.push_back({{keep(*row.view, catalog), number, 0, 0},
                     row.time,
                     values_.data() + row.values.first,
                     parents_.data() + first,
                     parents_.size() - first});
  };
  add_derived(trace.result, trace.number);
  for (std::size_t i = 0; i < step_count; ++i) add_derived(trace.steps[i], i + 1);
  for (std::size_t i = 0; i < input_count; ++i) {
    const InputId& id = trace.inputs[i];
    const Trace::InputRow& row = trace.input_rows[i];
    rows_.push_back({{keep(*row.table, catalog), id.number, id.partition, 0},
                     row.time,
                     values_.data() + row.values.first,
                     nullptr,
                     0});
  }
}

void Explanation::copy_values(const Trace& trace) {
  std::size_t total = 0;
  for (const Value& value : trace.values) total += value.bytes.size();
  bytes_.reserve(total);
  values_.reserve(trace.values.size());
  for (const Value& value : trace.values) {
    values_.push_back(to_c(value));
    values_.back().text.data = bytes_.data() + bytes_.size();
    bytes_ += value.bytes;
  }
}

const headwater_stream* Explanation::keep(const Stream& stream, StreamCatalog& catalog) {
  const auto& shared = catalog.share(stream);
  if (std::find(streams_.rbegin(), streams_.rend(), shared) == streams_.rend()) {
    streams_.push_back(shared);
  }
  return shared.get();
}

}  // namespace hw::capi

void headwater_explanation_free(headwater_explanation* explanation) {
  delete static_cast<hw::capi::Explanation*>(explanation);
}
