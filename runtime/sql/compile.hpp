#pragma once

#include "runtime/sql/bound_expr.hpp"

namespace hw::sql {

// Turns BoundExprs into executable Expressions. One compiler serves a whole query, and refuses it
// beyond kMaxOperations.
class ExprCompiler {
 public:
  // Refuses an expression that reads a column which is not in `layout`.
  ExpressionPtr compile(const BoundExpr& bound, const RowLayout& layout);
  // Compiles the AND of the conditions. Gives null if there are none.
  ExpressionPtr compile_all_of(const BoundExprs& conditions, const RowLayout& layout);

 private:
  ExpressionPtr build(const BoundExpr& bound, const RowLayout& layout);
  std::vector<ExpressionPtr> build_all(const BoundExprs& exprs, const RowLayout& layout);
  ExpressionPtr build_call(const BoundExpr& bound, const RowLayout& layout);
  ExpressionPtr build_window_column(const BoundExpr& bound, const RowLayout& layout);

  std::size_t operations_ = 0;
};

}  // namespace hw::sql
