#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/columns/column.hpp"
#include "runtime/columns/failure.hpp"

namespace hw {

// The columns that an expression reads. Each has `size` rows, at most kBatchRows, but only those
// that are selected hold meaningful cells.
struct Operands {
  std::span<const ColumnView> columns;
  std::size_t size = 0;
  const std::int64_t* times = nullptr;  // of the rows; only a Transform gives them
};

// An executable expression, evaluated a batch at a time. It owns the column that it last returned,
// so operators cannot share one. Selections of rows must be ascending.
class Expression {
 public:
  explicit Expression(Type type) : type_(type) {}
  virtual ~Expression() = default;

  Type type() const { return type_; }
  // If the expression is just a column reference, the index of that column.
  virtual std::optional<std::size_t> passed_column() const { return std::nullopt; }

  // Returns a column as long as the batch, with values at `rows`. A row that fails is NULL, and is
  // appended to `failures`, in any order and perhaps more than once.
  virtual ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) = 0;

  // Replaces `kept` with those of `rows` for which this boolean is true.
  virtual void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
                      Failures& failures) {
    const ColumnView truth = evaluate(operands, rows, failures);
    kept.clear();
    for (const std::uint32_t row : rows) {
      if (!truth.is_null(row) && truth.at<std::uint8_t>(row) != 0) kept.push_back(row);
    }
  }

  // The same for expressions that compute the same from the same columns, whatever their names.
  // It means nothing to another process.
  std::uint64_t meaning = 0;

 private:
  Type type_;
};

using ExpressionPtr = std::unique_ptr<Expression>;

}  // namespace hw
