#pragma once

#include <functional>

#include "runtime/provenance/columnar/batch.hpp"
#include "runtime/questions/findings.hpp"
#include "runtime/sql/bound_expr.hpp"
#include "runtime/syntax/dialect.hpp"

namespace hw::questions {

// Finds the first AND term of a condition that each row fails, and the values that it compared.
class FailedTerms {
 public:
  struct Miss {
    const std::string& term;  // in its author's words
    const RowShape& shape;
    Views columns;  // of that shape
    std::uint32_t row;
    double distance;  // between the two sides of a comparison
  };

  // All the expressions read `layout`. A row is shown as `columns`, which have these `fields`.
  FailedTerms(const sql::QueryText& text, const sql::BoundExprs& terms,
              const sql::RowLayout& layout, const sql::BoundExprs& columns,
              const std::vector<Field>& fields);

  // Returns the rows that pass every term. One on which a term cannot be computed does neither.
  Selection test(const engine::Batch& batch, Selection rows,
                 const std::function<void(const Miss&)>& missed);

 private:
  struct Term {
    std::string text;
    ExpressionPtr test;
    RowShape shape;
    std::vector<ExpressionPtr> more_columns;
    std::vector<ExpressionPtr> sides;  // of a comparison
  };

  std::vector<ExpressionPtr> columns_;
  std::vector<Term> terms_;
  Buffer<std::uint32_t> passed_;
};

}  // namespace hw::questions
