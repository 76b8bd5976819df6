#pragma once

#include "runtime/aggregates/fold.hpp"

namespace hw::engine {

struct Count {
  using Cell = AnyCell;

  struct State {
    std::uint64_t count = 0;

    void transfer(auto& archive) { archive(count); }
  };

  static void add(State& state, Cell, Time) { ++state.count; }
  static void merge(State& state, const State& later) { state.count += later.count; }
  static bool is_null(const State&) { return false; }
  static std::int64_t result(const State& state) { return static_cast<std::int64_t>(state.count); }
};

}  // namespace hw::engine
