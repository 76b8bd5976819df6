#pragma once

#include "runtime/aggregates/best_value.hpp"

namespace hw::engine {

// These go by the window's time column and then, among equal times, by arrival.
template <class Cell>
struct First : KeepBest<Cell, First<Cell>> {
  static bool beats(Cell, Time time, const BestValue<Cell>& best) { return time < best.time; }
};

template <class Cell>
struct Last : KeepBest<Cell, Last<Cell>> {
  static bool beats(Cell, Time time, const BestValue<Cell>& best) { return time >= best.time; }
};

}  // namespace hw::engine
