#pragma once

#include "runtime/provenance/model/listener.hpp"

namespace hw::test {

// Steps of a thousand booleans take little memory, and 24 kB each in version 1.
inline constexpr std::size_t kStepsOfSomeFrames = 100;
inline constexpr std::size_t kStepsBeyondVersion1 = 12'000;

// A run with one input, t:1, and a result with that many steps for each of `steps`. They are
// v:1, v:2 and so on, each in a flush of its own. The run does not end.
inline void send_wide_results(GraphListener& listener, const std::vector<std::size_t>& steps) {
  const Stream table{0, "t", StreamKind::table, {}};
  const Stream wide{1, "w", StreamKind::view, std::vector<Field>(1000, {"c", Type::boolean})};
  const Stream output{2, "v", StreamKind::output, {}};
  for (const Stream* stream : {&table, &wide, &output}) listener.on_stream(*stream);
  const NumberRange first{1, 1};
  listener.on_inputs(table, 0, NumberRanges(&first, 1), {});
  std::uint64_t number = 0;
  for (const std::size_t count : steps) {
    const Time time = 0;
    Explanations result{&output, 1, &++number, &time};
    result.inputs.items.push_back(1);
    result.inputs.end_list();
    result.partitions = {{0, 0}};
    result.steps.items.assign(count, wide.index);
    result.steps.end_list();
    result.step_times.assign(count, 0);
    result.step_cells.push_back({&wide, Columns(types_of(wide))});
    for (std::size_t column = 0; column < wide.columns.size(); ++column) {
      std::fill_n(result.step_cells[0].columns[column].extend<std::uint8_t>(count), count,
                  column % 2);
    }
    result.parent_steps.items = all_rows(count);
    result.parent_steps.ends.assign(1 + count, count);
    result.parent_inputs.items.assign(count, 0);
    result.parent_inputs.ends = all_rows(1 + count);
    listener.on_results(result);
    listener.flush();
  }
}

inline void end_wide_results(GraphListener& listener) {
  const NumberRange first{1, 1};
  listener.on_expired({0, "t"}, 0, NumberRanges(&first, 1));
  listener.on_end();
  listener.flush();
}

}  // namespace hw::test
