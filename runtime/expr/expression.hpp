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
};

// A typed expression, worked out a column at a time. It owns the cells of its last answer, so it
// belongs to one operator. Selections ascend.
class Expression {
 public:
  explicit Expression(Type type) : type_(type) {}
  virtual ~Expression() = default;

  Type type() const { return type_; }
  // The operand that it gives back unchanged, if that is all it does.
  virtual std::optional<std::size_t> passed_column() const { return std::nullopt; }

  // Gives a column as long as the operands, with the answers at `rows`. A row that fails is NULL,
  // and is added to `failures`: in any order, and perhaps more than once.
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

 private:
  Type type_;
};

using ExpressionPtr = std::unique_ptr<Expression>;

}  // namespace hw
