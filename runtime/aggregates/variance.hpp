#pragma once

#include <cmath>
#include <limits>

#include "runtime/aggregates/fold.hpp"

namespace hw::engine {

// The state of Welford's method, which stays accurate for large values that differ little.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  // the sum of the squared distances from the mean

  void transfer(auto& archive) { archive(count, mean, squares); }
};

// Divides by the count minus `correction`: 1 for a sample, 0 for a population.
template <class Number, int correction, bool takes_root>
struct Variance {
  using Cell = Number;
  using State = Moments;

  static void add(State& state, Cell cell, Time) {
    const auto number = static_cast<double>(cell);
    merge(state, {1, number, std::isfinite(number) ? 0 : std::numeric_limits<double>::quiet_NaN()});
  }

  static void merge(State& state, const State& later) {
    if (state.count == 0) {
      state = later;
    } else if (later.count > 0) {
      const double distance = later.mean - state.mean;
      const double share = later.count / (state.count + later.count);
      state.squares += later.squares + distance * distance * state.count * share;
      state.mean += distance * share;
      state.count += later.count;
    }
  }

  static bool is_null(const State& state) { return state.count <= correction; }

  static double result(const State& state) {
    const double variance = state.squares / (state.count - correction);
    return takes_root ? std::sqrt(variance) : variance;
  }
};

template <class Number>
using SampleVariance = Variance<Number, 1, false>;
template <class Number>
using PopulationVariance = Variance<Number, 0, false>;
template <class Number>
using SampleDeviation = Variance<Number, 1, true>;
template <class Number>
using PopulationDeviation = Variance<Number, 0, true>;

}  // namespace hw::engine
