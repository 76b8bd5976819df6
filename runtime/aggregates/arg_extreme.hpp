#pragma once

#include "runtime/aggregates/fold.hpp"
#include "runtime/columns/order.hpp"

namespace hw::engine {

// The row that has won so far.
struct BestRow {
  struct Cell {
    Value as(Type type) const { return {type, integer, real, bytes}; }
    void assign(const Value& value) {
      integer = value.integer;
      real = value.real;
      bytes = value.bytes;
    }

    std::int64_t integer = 0;
    double real = 0;
    std::string bytes;
  };

  void transfer(auto& archive) {
    for (Cell* cell : {&result, &key}) archive(cell->integer, cell->real, cell->bytes);
    archive(time);
  }
  std::size_t heap_bytes() const { return result.bytes.capacity() + key.bytes.capacity(); }
  void check(Type type) const {
    if (time != kNoTime) Loader::expect_sound(result.as(type));
  }

  Cell result;
  Cell key;
  Time time = kNoTime;  // until there is one
};

// arg_max(result, key) and arg_min. Of rows with equal keys, the earliest wins.
template <bool is_max>
class ArgExtreme final : public FoldStates<BestRow> {
 public:
  explicit ArgExtreme(std::span<const Type> arguments)
      : FoldStates(arguments[0]), result_type_(arguments[0]), key_type_(arguments[1]) {}

  static std::unique_ptr<Accumulator> make(std::span<const Type> arguments) {
    return std::make_unique<ArgExtreme>(arguments);
  }

  void add(Views arguments, const Time* times, Selection rows, Selection groups) override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint32_t row = rows[i];
      if (arguments[0].is_null(row) || arguments[1].is_null(row)) continue;
      offer(states_[groups[i]], arguments[0].value(row), arguments[1].value(row), times[row]);
    }
  }

  void merge(const Accumulator& later, Selection from, Selection to) override {
    for (std::size_t i = 0; i < from.size(); ++i) {
      const BestRow& theirs = static_cast<const ArgExtreme&>(later).states_[from[i]];
      if (theirs.time == kNoTime) continue;
      offer(states_[to[i]], theirs.result.as(result_type_), theirs.key.as(key_type_), theirs.time);
    }
  }

  void finish(Selection groups, Column& into, Failures&) override {
    for (const std::uint32_t group : groups) {
      const BestRow& best = states_[group];
      into.append(best.time == kNoTime ? Value() : best.result.as(result_type_));
    }
  }

 private:
  static bool is_better(const Value& a, const Value& b) {
    return is_max ? sql_less(b, a) : sql_less(a, b);
  }

  void offer(BestRow& best, const Value& result, const Value& key, Time time) {
    const Value rival = best.key.as(key_type_);
    const bool wins = best.time == kNoTime || is_better(key, rival) ||
                      (time < best.time && !is_better(rival, key));
    if (!wins) return;
    update(best, [&] {
      best.result.assign(result);
      best.key.assign(key);
      best.time = time;
    });
  }

  Type result_type_;
  Type key_type_;
};

}  // namespace hw::engine
