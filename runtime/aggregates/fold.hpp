#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "runtime/state/accumulator.hpp"

// Makes an Accumulator from a fold: an aggregate of one argument that keeps a fixed-size state for
// each group. A fold is a struct with these members:
//
//   Cell                        the C++ type of the argument, or AnyCell if its value is not read
//   State                       starts as State{}. Its transfer(archive) lists its fields for
//                               checkpoints, so their order is a stored format
//   add(State&, Cell, Time)     takes a value that is not NULL, and its row's time
//   merge(State&, const State&) takes the state of rows that came later
//   is_null(const State&)
//   result(const State&)        int64_t, double, uint8_t, or what converts to a string_view
//   error(const State&)         optional: why the result cannot be given, or null
//
// No fold subtracts, so a row cannot affect a window that it is not in. Integers must wrap rather
// than overflow, because a damaged checkpoint may start them at any value.
namespace hw::engine {

struct AnyCell {};

// The states of all groups. Folds with the same State share this code.
template <class State>
class FoldStates : public Accumulator {
 public:
  explicit FoldStates(Type argument) : argument_(argument) {}

  void resize(std::size_t groups) final { states_.resize(groups, State{}); }

  void clear() final {
    states_.clear();
    heap_bytes_ = 0;
  }

  std::size_t bytes_held() const final {
    if constexpr (kOwnsMemory) {
      return sizeof(*this) + states_.capacity() * sizeof(State) + heap_bytes_;
    } else {
      return sizeof(*this) + states_.bytes_held();
    }
  }

  void save(Saver& saver) final {
    for (State& state : states_) state.transfer(saver);
  }

  void load(Loader& loader, std::size_t /*groups*/) final {
    for (State& state : states_) {
      update(state, [&] { state.transfer(loader); });
      if constexpr (requires { state.check(argument_); }) state.check(argument_);
    }
  }

 protected:
  // Such a state has heap_bytes().
  static constexpr bool kOwnsMemory = !std::is_trivially_copyable_v<State>;

  // Every change to a state goes through here, to keep bytes_held() right.
  template <class Change>
  void update(State& state, Change change) {
    if constexpr (kOwnsMemory) heap_bytes_ -= state.heap_bytes();
    change();
    if constexpr (kOwnsMemory) heap_bytes_ += state.heap_bytes();
  }

  std::conditional_t<kOwnsMemory, std::vector<State>, Buffer<State>> states_;

 private:
  Type argument_;
  std::size_t heap_bytes_ = 0;
};

template <class Fold>
class FoldAccumulator final : public FoldStates<typename Fold::State> {
  using Cell = typename Fold::Cell;
  using State = typename Fold::State;
  using Result = decltype(Fold::result(State{}));

 public:
  using FoldStates<State>::FoldStates;

  void add(Views arguments, const Time* times, Selection rows, Selection groups) override {
    const ColumnView column = arguments.empty() ? ColumnView() : arguments[0];
    State* const states = this->states_.data();
    const auto add_row = [&](std::size_t i) {
      Cell cell{};
      if constexpr (!std::is_same_v<Cell, AnyCell>) cell = column.at<Cell>(rows[i]);
      State& state = states[groups[i]];
      this->update(state, [&] { Fold::add(state, cell, times[rows[i]]); });
    };
    if (column.nulls == nullptr) {
      for (std::size_t i = 0; i < rows.size(); ++i) add_row(i);
      return;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (column.nulls[rows[i]] == 0) add_row(i);
    }
  }

  void merge(const Accumulator& later, Selection from, Selection to) override {
    const auto& theirs = static_cast<const FoldAccumulator&>(later).states_;
    for (std::size_t i = 0; i < from.size(); ++i) {
      State& state = this->states_[to[i]];
      this->update(state, [&] { Fold::merge(state, theirs[from[i]]); });
    }
  }

  void finish(Selection groups, Column& into, Failures& failures) override {
    const std::size_t first = into.size();
    Result* cells = nullptr;
    if constexpr (!std::is_class_v<Result>) cells = into.extend<Result>(groups.size());
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      const State& state = this->states_[groups[i]];
      bool is_null = Fold::is_null(state);
      if constexpr (requires { Fold::error(state); }) {
        if (const char* error = Fold::error(state)) {
          failures.push_back({i, error});
          is_null = true;
        }
      }
      const Result result = is_null ? Result{} : Fold::result(state);
      if constexpr (std::is_class_v<Result>) {
        into.append_bytes(result);
      } else {
        cells[i] = result;
      }
      if (is_null) into.set_null(first + i);
    }
  }
};

// The factories that the table of aggregates names.
template <class Fold>
std::unique_ptr<Accumulator> make_fold(std::span<const Type> arguments) {
  return std::make_unique<FoldAccumulator<Fold>>(arguments.empty() ? Type::null : arguments[0]);
}

// For a fold that is a template over any type of cell.
template <template <class> class Fold>
std::unique_ptr<Accumulator> make_typed_fold(std::span<const Type> arguments) {
  return with_cell_type(arguments[0],
                        [&]<class Cell>(Cell) { return make_fold<Fold<Cell>>(arguments); });
}

// For one that is a template over int64_t and double.
template <template <class> class Fold>
std::unique_ptr<Accumulator> make_number_fold(std::span<const Type> arguments) {
  return with_cell_type(arguments[0], [&]<class Cell>(Cell) -> std::unique_ptr<Accumulator> {
    if constexpr (std::is_same_v<Cell, std::int64_t> || std::is_same_v<Cell, double>) {
      return make_fold<Fold<Cell>>(arguments);
    } else {
      fail(Code::internal, "an aggregate of numbers was given {}", type_name(arguments[0]));
    }
  });
}

}  // namespace hw::engine
