#pragma once

#include <utility>
#include <vector>

#include "runtime/expr/expression.hpp"
#include "runtime/expr/result_vector.hpp"

namespace hw {

// The values of a child expression: a column, or one constant that stands for every row.
struct Argument {
  ColumnView view;
  std::uint32_t mask = ~0U;  // ANDed with the row; 0 for a constant

  bool is_null(std::uint32_t row) const { return view.is_null(row & mask); }

  template <class Cell>
  Cell at(std::uint32_t row) const {
    return view.at<Cell>(row & mask);
  }
};

// A child of a CompoundExpression. A constant stays one cell, and is never expanded to a column.
class ChildExpression {
 public:
  explicit ChildExpression(ExpressionPtr expression);

  Argument evaluate(const Operands& operands, Selection rows, Failures& failures) {
    return constant_.mask == 0 ? constant_
                               : Argument{expression_->evaluate(operands, rows, failures)};
  }

  Expression& expression() { return *expression_; }

 private:
  ExpressionPtr expression_;
  Argument constant_;
};

// The base of expressions that have children and compute a column of their own.
class CompoundExpression : public Expression {
 protected:
  CompoundExpression(Type type, std::vector<ExpressionPtr> children);

  void evaluate_children(const Operands& operands, Selection rows, Failures& failures) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      arguments_[i] = children_[i].evaluate(operands, rows, failures);
    }
  }

  std::vector<ChildExpression> children_;
  std::vector<Argument> arguments_;  // each child's latest values
  ResultVector result_;
};

// Replaces `kept` with the rows that pass. It does not branch on the outcome, which is
// unpredictable.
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

inline void drop_nulls(const ColumnView& column, Buffer<std::uint32_t>& kept) {
  if (column.nulls == nullptr) return;
  keep_if(kept, kept, [nulls = column.nulls](std::uint32_t row) { return nulls[row] == 0; });
}

inline void keep_true(const ColumnView& truth, Selection rows, Buffer<std::uint32_t>& kept) {
  keep_if(rows, kept,
          [cells = truth.cells<std::uint8_t>()](std::uint32_t row) { return cells[row] != 0; });
  drop_nulls(truth, kept);
}

}  // namespace hw
