#pragma once

#include "runtime/aggregates/best_value.hpp"

namespace hw::engine {

// As the sum of BIGINTs, it counts its wraps, and so fails only if it ends out of range.
struct DecimalSum {
  using Cell = std::string_view;

  struct State {
    Int128 total = 0;
    std::uint32_t wraps = 0;
    std::int32_t scale = -1;  // until it has a row

    void transfer(auto& archive) {
      auto words = std::bit_cast<std::array<std::int64_t, 2>>(total);
      archive(words[0], words[1], wraps, scale);
      total = std::bit_cast<Int128>(words);
    }
    void check(Type) const { Loader::expect(scale >= -1 && scale <= Digits::kMost); }
  };

  static void add(State& state, Cell cell, Time) {
    const Decimal number = read_decimal(cell);
    merge(state, {number.units, 0, number.scale});
  }
  static void merge(State& state, const State& later) {
    if (__builtin_add_overflow(state.total, later.total, &state.total)) {
      state.wraps += later.total < 0 ? -1 : 1;
    }
    state.wraps += later.wraps;
    state.scale = std::max(state.scale, later.scale);
  }
  static bool is_null(const State& state) { return state.scale < 0; }
  static DecimalText result(const State& state) { return DecimalText({state.total, state.scale}); }
  static const char* error(const State& state) {
    const bool fits = Decimal{state.total}.magnitude() < power_of_ten(Digits::kMost);
    return state.wraps == 0 && fits ? nullptr : "sum has more than 38 digits";
  }
};

template <bool is_max>
struct DecimalExtreme : KeepBest<std::string_view, DecimalExtreme<is_max>> {
  static bool beats(std::string_view cell, Time, const BestValue<std::string_view>& best) {
    return is_max ? decimal_less(best.value, cell) : decimal_less(cell, best.value);
  }
};

}  // namespace hw::engine
