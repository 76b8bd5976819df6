#include "runtime/expr/compound.hpp"
#include "runtime/expr/make.hpp"

namespace hw {
namespace {

class ColumnReference final : public Expression {
 public:
  ColumnReference(Type type, std::size_t index) : Expression(type), index_(index) {}

  std::optional<std::size_t> passed_column() const override { return index_; }

  ColumnView evaluate(const Operands& operands, Selection, Failures&) override {
    return operands.columns[index_];
  }

 private:
  std::size_t index_;
};

class RowTime final : public Expression {
 public:
  RowTime() : Expression(Type::timestamp) {}

  ColumnView evaluate(const Operands& operands, Selection, Failures&) override {
    return {Type::timestamp, operands.times};
  }
};

class Constant final : public Expression {
 public:
  Constant(Type type, const Value& value) : Expression(type), cell_(type), result_(type) {
    cell_.append(value);
  }

  Argument cell() const { return {cell_.view(), 0}; }

  ColumnView evaluate(const Operands& operands, Selection rows, Failures&) override {
    const ColumnView cell = cell_.view();
    result_.start(operands.size);
    if (cell.is_null(0)) {
      for (const std::uint32_t row : rows) result_.set_null(row);
    } else {
      with_cell_type(type(), [&]<class Cell>(Cell) {
        for (const std::uint32_t row : rows) result_.set(row, cell.at<Cell>(0));
      });
    }
    return result_.finish();
  }

 private:
  Column cell_;
  ResultVector result_;
};

}  // namespace

ChildExpression::ChildExpression(ExpressionPtr expression) : expression_(std::move(expression)) {
  if (const auto* constant = dynamic_cast<const Constant*>(expression_.get())) {
    constant_ = constant->cell();
  }
}

CompoundExpression::CompoundExpression(Type type, std::vector<ExpressionPtr> children)
    : Expression(type), arguments_(children.size()), result_(type) {
  children_.reserve(children.size());
  for (ExpressionPtr& part : children) children_.emplace_back(std::move(part));
}

ExpressionPtr expr::column(Type type, std::size_t index) {
  return std::make_unique<ColumnReference>(type, index);
}

ExpressionPtr expr::row_time() { return std::make_unique<RowTime>(); }

ExpressionPtr expr::constant(Type type, const Value& value) {
  return std::make_unique<Constant>(type, value);
}

}  // namespace hw
