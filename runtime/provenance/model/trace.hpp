#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/stream.hpp"

namespace hw {

// One result and its ancestors, laid flat: the form in which pipelines, trackers and readers all
// hand ancestry on. It borrows its streams and text, and is refilled for each result.
struct Trace {
  struct Slice {
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    template <class T>
    std::span<const T> of(const std::vector<T>& all) const {
      return {all.data() + first, count};
    }
  };

  struct Derived {
    const Stream* view = nullptr;
    Time time = kNoTime;
    Slice values{};
    Slice parent_steps{};
    Slice parent_inputs{};
  };

  struct InputRow {
    const Stream* table = nullptr;
    Time time = kNoTime;
    Slice values{};
  };

  std::uint64_t number = 0;
  Derived result;
  std::vector<Derived> steps;        // each comes after every step that it is a parent of
  std::vector<InputId> inputs;       // distinct and ascending
  std::vector<InputRow> input_rows;  // beside `inputs`; a feed does not need them

  // What the slices point into. Each row's parents are distinct and ascending.
  std::vector<Value> values;
  std::vector<std::uint32_t> parent_steps;   // places in `steps`
  std::vector<std::uint32_t> parent_inputs;  // places in `inputs`

  void clear() {
    steps.clear();
    inputs.clear();
    input_rows.clear();
    values.clear();
    parent_steps.clear();
    parent_inputs.clear();
  }
};

struct Explanations;

// Calls `visit` with each result in turn.
void for_each_trace(const Explanations& results, const std::function<void(const Trace&)>& visit);

}  // namespace hw
