#pragma once

#include <algorithm>

#include "runtime/base/buffer.hpp"
#include "runtime/base/time.hpp"
#include "runtime/provenance/columnar/batch.hpp"

namespace hw::engine {

// Gives each pushed row, and each other call, the next tick. A row that an operator makes has the
// tick at which it would have been made if rows were pushed one at a time. Joins and unions take
// their inputs in order of tick, so what they give does not depend on the size of batches.
class TickClock {
 public:
  // Returns the tick of the first row. `watermark` is the table's, before these rows.
  Tick begin_push(std::size_t rows, Time watermark) {
    begin(rows);
    steps_.push_back({watermark, first_});
    return first_;
  }
  // For more rows of the same call.
  Tick continue_push(std::size_t rows) { return rows_from_ = std::exchange(next_, next_ + rows); }
  void begin_other_call() { begin(1); }

  void note_watermark(std::size_t row, Time watermark) {
    if (watermark > steps_.back().watermark) steps_.push_back({watermark, rows_from_ + row});
  }

  // The first tick of the call in hand.
  Tick first() const { return first_; }
  // The tick at which the table that is being pushed to reached `watermark`.
  Tick reaching(Time watermark) const {
    const Step* step = std::partition_point(
        steps_.begin(), steps_.end(), [&](const Step& each) { return each.watermark < watermark; });
    return step == steps_.end() ? next_ - 1 : step->tick;
  }

 private:
  struct Step {
    Time watermark;
    Tick tick;
  };

  void begin(std::size_t ticks) {
    first_ = rows_from_ = std::exchange(next_, next_ + ticks);
    steps_.clear();
  }

  Tick first_ = 0;
  Tick rows_from_ = 0;  // of the rows in hand
  Tick next_ = 1;
  Buffer<Step> steps_;
};

}  // namespace hw::engine
