#pragma once

#include "runtime/aggregates/fold.hpp"

namespace hw::engine {

// The value that has won so far, and the time of its row.
template <class Cell>
struct BestValue {
  static constexpr bool kIsText = std::is_same_v<Cell, std::string_view>;

  std::conditional_t<kIsText, std::string, Cell> value{};
  Time time = kNoTime;  // until there is a value

  void transfer(auto& archive) { archive(value, time); }
  std::size_t heap_bytes() const { return value.capacity(); }

  // Checks a state that was loaded from a checkpoint.
  void check(Type type) const {
    if (time == kNoTime) return;
    if constexpr (kIsText) Loader::expect_sound({.type = type, .bytes = value});
    if constexpr (std::is_same_v<Cell, std::int64_t>) Loader::expect_sound({type, value});
  }
};

// The base of folds that give one of their values. Derived::beats(cell, time, state) says whether a
// new value replaces the best so far.
template <class Argument, class Derived>
struct KeepBest {  // NOLINT(bugprone-crtp-constructor-accessibility): it is never constructed
  using Cell = Argument;
  using State = BestValue<Cell>;

  static void add(State& state, Cell cell, Time time) {
    if (state.time != kNoTime && !Derived::beats(cell, time, state)) return;
    state.value = cell;
    state.time = time;
  }

  static void merge(State& state, const State& later) {
    if (later.time != kNoTime) add(state, later.value, later.time);
  }

  static bool is_null(const State& state) { return state.time == kNoTime; }
  static Cell result(const State& state) { return state.value; }
};

}  // namespace hw::engine
