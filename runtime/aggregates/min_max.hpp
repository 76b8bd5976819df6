#pragma once

#include "runtime/aggregates/best_value.hpp"

namespace hw::engine {

// On booleans, these are bool_and and bool_or.
template <class Cell>
struct Min : KeepBest<Cell, Min<Cell>> {
  static bool beats(Cell cell, Time, const BestValue<Cell>& best) {
    return sql_less(cell, Cell(best.value));
  }
};

template <class Cell>
struct Max : KeepBest<Cell, Max<Cell>> {
  static bool beats(Cell cell, Time, const BestValue<Cell>& best) {
    return sql_less(Cell(best.value), cell);
  }
};

}  // namespace hw::engine
