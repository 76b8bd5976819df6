#pragma once

#include <utility>
#include <vector>

#include "runtime/expr/answer.hpp"
#include "runtime/expr/expression.hpp"

namespace hw {

// A column, or one cell that stands for every row.
struct Argument {
  ColumnView view;
  std::uint32_t mask = ~0U;  // 0 for one cell

  bool is_null(std::uint32_t row) const { return view.is_null(row & mask); }

  template <class Cell>
  Cell at(std::uint32_t row) const {
    return view.at<Cell>(row & mask);
  }
};

// Part of a larger expression. A constant is never spread over a column.
class Operand {
 public:
  explicit Operand(ExpressionPtr expression);

  Argument evaluate(const Operands& operands, Selection rows, Failures& failures) {
    return constant_.mask == 0 ? constant_
                               : Argument{expression_->evaluate(operands, rows, failures)};
  }

  Expression& expression() { return *expression_; }

 private:
  ExpressionPtr expression_;
  Argument constant_;
};

// An expression that has parts, and cells of its own.
class Compound : public Expression {
 protected:
  Compound(Type type, std::vector<ExpressionPtr> parts);

  void evaluate_parts(const Operands& operands, Selection rows, Failures& failures) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      arguments_[i] = parts_[i].evaluate(operands, rows, failures);
    }
  }

  std::vector<Operand> parts_;
  std::vector<Argument> arguments_;  // what each part last gave
  Answer answer_;
};

// Replaces `kept` with the rows that pass, with no branch on the outcome.
template <class Test>
void keep_if(Selection rows, Buffer<std::uint32_t>& kept, Test passes) {
  kept.resize(rows.size());
  std::uint32_t* next = kept.data();
  for (const std::uint32_t row : rows) {
    *next = row;
    next += static_cast<std::size_t>(passes(row));
  }
  kept.resize(next - kept.data());
}

inline void keep_known(const ColumnView& column, Buffer<std::uint32_t>& kept) {
  if (column.nulls == nullptr) return;
  keep_if(kept, kept, [nulls = column.nulls](std::uint32_t row) { return nulls[row] == 0; });
}

inline void keep_true(const ColumnView& truth, Selection rows, Buffer<std::uint32_t>& kept) {
  keep_if(rows, kept,
          [cells = truth.cells<std::uint8_t>()](std::uint32_t row) { return cells[row] != 0; });
  keep_known(truth, kept);
}

}  // namespace hw
