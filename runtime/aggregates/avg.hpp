#pragma once

#include <array>
#include <bit>

#include "runtime/aggregates/fold.hpp"

namespace hw::engine {

template <class Number>
struct Average {
  using Cell = Number;
  // 128 bits hold the total of any BIGINTs exactly.
  __extension__ using Total = std::conditional_t<std::is_same_v<Number, double>, double, __int128>;

  struct State {
    Total total = 0;
    std::uint64_t count = 0;

    void transfer(auto& archive) {
      auto words = std::bit_cast<std::array<std::int64_t, sizeof total / sizeof count>>(total);
      for (std::int64_t& word : words) archive(word);
      total = std::bit_cast<Total>(words);
      archive(count);
    }
  };

  static void add(State& state, Cell cell, Time) { merge(state, {cell, 1}); }

  static void merge(State& state, const State& later) {
    if constexpr (std::is_same_v<Total, double>) {
      state.total += later.total;
    } else {
      __builtin_add_overflow(state.total, later.total, &state.total);
    }
    state.count += later.count;
  }

  static bool is_null(const State& state) { return state.count == 0; }

  static double result(const State& state) {
    return static_cast<double>(state.total) / static_cast<double>(state.count);
  }
};

}  // namespace hw::engine
