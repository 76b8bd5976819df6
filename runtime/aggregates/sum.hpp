#pragma once

#include "runtime/aggregates/avg.hpp"

namespace hw::engine {

template <class Number>
struct Sum;

template <>
struct Sum<double> : Average<double> {
  static double result(const State& state) { return state.total; }
};

// The total wraps around, and the wraps are counted. So a sum fails only if it ends out of range,
// whatever the order of its rows.
template <>
struct Sum<std::int64_t> {
  using Cell = std::int64_t;

  struct State {
    std::int64_t total = 0;
    std::uint32_t wraps = 0;  // upwards minus downwards
    bool has_rows = false;

    void transfer(auto& archive) { archive(total, wraps, has_rows); }
  };

  static void add(State& state, Cell cell, Time) {
    if (__builtin_add_overflow(state.total, cell, &state.total)) [[unlikely]] {
      state.wraps += cell < 0 ? -1 : 1;
    }
    state.has_rows = true;
  }

  static void merge(State& state, const State& later) {
    if (later.has_rows) add(state, later.total, 0);
    state.wraps += later.wraps;
  }

  static bool is_null(const State& state) { return !state.has_rows; }
  static std::int64_t result(const State& state) { return state.total; }

  static const char* error(const State& state) {
    return state.wraps != 0 ? "sum is out of range for BIGINT" : nullptr;
  }
};

}  // namespace hw::engine
