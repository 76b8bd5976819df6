#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/expr/compound.hpp"
#include "runtime/expr/make.hpp"

namespace hw::expr {
namespace {

// AND or OR. A child is evaluated only for the rows that the earlier ones left undecided.
class AndOr final : public CompoundExpression {
 public:
  AndOr(bool is_or, Children children)
      : CompoundExpression(Type::boolean, std::move(children)), is_or_(is_or) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    result_.start(operands.size);
    auto* truth = result_.cells<std::uint8_t>();
    unknown_.assign(operands.size, 0);
    for (ChildExpression& part : children_) {
      const Argument value = part.evaluate(operands, rows, failures);
      keep_if(rows, undecided_, [&](std::uint32_t row) {
        const bool is_null = value.is_null(row);
        const bool is_undecided = is_null | ((value.at<std::uint8_t>(row) != 0) != is_or_);
        unknown_[row] |= is_null;
        truth[row] = is_undecided != is_or_;
        return is_undecided;
      });
      rows = undecided_;
      if (rows.empty()) break;
    }
    for (const std::uint32_t row : rows) {
      if (unknown_[row] != 0) result_.set_null(row);
    }
    return result_.finish();
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    if (is_or_) return keep_true(evaluate(operands, rows, failures), rows, kept);
    children_.front().expression().select(operands, rows, kept, failures);
    for (std::size_t i = 1; i < children_.size() && !kept.empty(); ++i) {
      children_[i].expression().select(operands, kept, undecided_, failures);
      kept.swap(undecided_);
    }
  }

 private:
  bool is_or_;
  Buffer<std::uint32_t> undecided_;
  Buffer<std::uint8_t> unknown_;
};

class IsNull final : public CompoundExpression {
 public:
  explicit IsNull(Children value) : CompoundExpression(Type::boolean, std::move(value)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const Argument value = children_[0].evaluate(operands, rows, failures);
    result_.start(operands.size);
    for (const std::uint32_t row : rows) result_.set<std::uint8_t>(row, value.is_null(row));
    return result_.finish();
  }
};

// Tests one value against constants. Filters spend most of their time here.
template <class Cell, class Test>
class Predicate final : public CompoundExpression {
 public:
  Predicate(Children value, Test test)
      : CompoundExpression(Type::boolean, std::move(value)), test_(std::move(test)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const ColumnView value = children_[0].expression().evaluate(operands, rows, failures);
    result_.start(operands.size);
    auto* truth = result_.cells<std::uint8_t>();
    const auto test = test_.inline_test();
    for (const std::uint32_t row : rows) truth[row] = test(value.at<Cell>(row));
    return {Type::boolean, truth, nullptr, value.nulls};
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    const ColumnView value = children_[0].expression().evaluate(operands, rows, failures);
    keep_if(rows, kept, [value, test = test_.inline_test()](std::uint32_t row) {
      return test(value.at<Cell>(row));
    });
    drop_nulls(value, kept);
  }

 private:
  Test test_;
};

// A comparison with a constant, as a test of whether a value lies inside or outside [low, high].
// NaN lies outside every range, which makes it the greatest number, as in PostgreSQL.
template <class Cell>
struct Range {
  Cell low;
  Cell high;
  bool outside;

  // A copy of the test, which the compiler can keep in registers during a loop.
  Range inline_test() const { return *this; }

  bool operator()(Cell cell) const {
    if constexpr (std::is_integral_v<Cell>) {
      using Bits = std::uint64_t;
      return (Bits(cell) - Bits(low) <= Bits(high) - Bits(low)) != outside;
    } else {
      return ((low <= cell) & (cell <= high)) != outside;
    }
  }
};

template <class Cell>
ExpressionPtr range_test(Children value, Comparison comparison, Cell limit) {
  using enum Comparison;
  Range<Cell> range{limit, limit, comparison == unequal};
  if constexpr (std::is_integral_v<Cell>) {
    if (comparison == at_most || comparison == greater)
      range.low = std::numeric_limits<Cell>::min();
    if (comparison == at_least || comparison == less) range.high = std::numeric_limits<Cell>::max();
    range.outside |= comparison == greater || comparison == less;
  } else if (comparison != equal && comparison != unequal) {
    range.low = -std::numeric_limits<Cell>::infinity();
    if (comparison == less || comparison == at_least) range.high = std::nextafter(limit, range.low);
    range.outside = comparison == greater || comparison == at_least;
  }
  return std::make_unique<Predicate<Cell, Range<Cell>>>(std::move(value), range);
}

// The constants of an IN, sorted for binary search.
template <class Cell>
class InList {
 public:
  explicit InList(const std::vector<Value>& list) : cells_(list.front().type) {
    for (const Value& value : list) cells_.append(value);
    for (std::size_t i = 0; i < list.size(); ++i) sorted_.push_back(cells_.view().at<Cell>(i));
    std::sort(sorted_.begin(), sorted_.end(), kLess);
  }

  auto inline_test() const {
    return [this](Cell cell) {
      return std::binary_search(sorted_.begin(), sorted_.end(), cell, kLess);
    };
  }

 private:
  static constexpr auto kLess = [](Cell a, Cell b) { return sql_less(a, b); };

  Column cells_;
  std::vector<Cell> sorted_;
};

}  // namespace

ExpressionPtr all_of(Children conditions) {
  return std::make_unique<AndOr>(false, std::move(conditions));
}

ExpressionPtr any_of(Children conditions) {
  return std::make_unique<AndOr>(true, std::move(conditions));
}

ExpressionPtr is_null(Children value) { return std::make_unique<IsNull>(std::move(value)); }

ExpressionPtr is_in(Children value, const std::vector<Value>& list) {
  return with_cell_type(list.front().type, [&]<class Cell>(Cell) -> ExpressionPtr {
    return std::make_unique<Predicate<Cell, InList<Cell>>>(std::move(value), InList<Cell>(list));
  });
}

ExpressionPtr compare(Children value, Comparison comparison, const Value& limit) {
  return limit.type == Type::real ? range_test(std::move(value), comparison, limit.real)
                                  : range_test(std::move(value), comparison, limit.integer);
}

}  // namespace hw::expr
