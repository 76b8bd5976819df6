#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/provenance/model/explanations.hpp"

namespace hw {

// An input, a step or a result, whose cells are row `row` of some borrowed columns.
struct RowView {
  const Stream* stream = nullptr;
  std::uint32_t partition = 0;
  std::uint64_t number = 0;  // of a step: its position in its explanation, counted from 1
  Time time = kNoTime;
  const ColumnView* columns = nullptr;
  std::size_t row = 0;
};

// The event time in a table's row, or kNoTime.
inline Time event_time(const Stream& table, const ColumnView* columns, std::size_t row) {
  if (table.time_column < 0 || columns[table.time_column].is_null(row)) return kNoTime;
  return columns[table.time_column].at<Time>(row);
}

// Finds the inputs of Explanations that have no `input_cells`, such as among a reader's live
// inputs.
class InputLookup {
 public:
  virtual const Stream& table(std::uint32_t index) = 0;
  // Good until the next call.
  virtual RowView find(const InputId& id) = 0;

 protected:
  ~InputLookup() = default;
};

// Goes through Explanations one result at a time, and finds the cells of that result's ancestors.
// The explanations must not change while the cursor is open.
class ExplanationCursor {
 public:
  // Those inputs of the result that are of one partition.
  struct InputRun {
    RowView input(std::size_t index) const {
      if (lookup != nullptr) return lookup->find({table->index, partition, numbers[index]});
      const std::size_t row = first_row + index;
      return {table, partition, numbers[index], event_time(*table, columns, row), columns, row};
    }
    // How many inputs at a time lie in consecutive rows of the same columns.
    std::size_t adjacent() const { return lookup != nullptr ? 1 : numbers.size(); }

    const Stream* table;
    std::uint32_t partition;
    std::uint32_t first_position;  // among the result's inputs
    std::span<const std::uint64_t> numbers;

    // Where their cells are: here, or else with the lookup.
    const ColumnView* columns;
    std::size_t first_row;
    InputLookup* lookup;
  };

  // Positions among the result's steps and inputs.
  struct Parents {
    std::size_t size() const { return steps.size() + input_count; }
    std::size_t input(std::size_t index) const { return inputs != nullptr ? inputs[index] : index; }

    std::span<const std::uint32_t> steps;
    const std::uint32_t* inputs;  // NULL if all the inputs are parents
    std::size_t input_count;
  };

  // Leaves the cursor before the first result. Without `input_cells` it needs a lookup, which is
  // only asked for the inputs that are read.
  void open(const Explanations& explanations, InputLookup* lookup = nullptr);
  // False after the last result.
  bool next();

  RowView result() const;
  Parents result_parents() const { return parents(first_parent_list()); }

  std::size_t step_count() const { return steps_.size(); }
  const Stream& step_view(std::size_t position) const { return *cells_[steps_[position]].stream; }
  RowView step(std::size_t position) const;
  Parents step_parents(std::size_t position) const {
    return parents(first_parent_list() + 1 + position);
  }

  std::size_t input_count() const { return input_count_; }
  std::span<const InputRun> input_runs() const { return runs_; }
  const InputRun& run_of(std::size_t position) const {
    return runs_.size() == 1 ? runs_.front() : search_runs(position);
  }
  RowView input(std::size_t position) const {
    const InputRun& run = run_of(position);
    return run.input(position - run.first_position);
  }

 private:
  struct StreamCells {
    const Stream* stream = nullptr;
    const ColumnView* columns = nullptr;
    std::uint32_t rows_passed = 0;
  };

  void find_inputs();
  void find_steps();
  const InputRun& search_runs(std::size_t position) const;
  std::size_t first_parent_list() const { return result_ + first_step_; }
  Parents parents(std::size_t list) const;

  const Explanations* all_ = nullptr;
  InputLookup* lookup_ = nullptr;
  std::vector<StreamCells> cells_;  // by stream
  std::size_t next_result_ = 0;

  std::size_t result_ = 0;
  std::size_t input_count_ = 0;
  std::vector<InputRun> runs_;
  std::size_t first_step_ = 0;
  std::span<const std::uint32_t> steps_;
  Buffer<std::uint32_t> step_rows_;  // beside `steps_`; empty if all steps are of one view
};

}  // namespace hw
