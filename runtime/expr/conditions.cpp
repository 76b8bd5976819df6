#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/expr/make.hpp"
#include "runtime/expr/operand.hpp"

namespace hw::expr {
namespace {

// AND, which FALSE decides, or OR, which TRUE does.
class Connective final : public Compound {
 public:
  Connective(bool decider, Parts parts)
      : Compound(Type::boolean, std::move(parts)), decider_(decider) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    answer_.start(operands.size);
    auto* truth = answer_.cells<std::uint8_t>();
    unknown_.assign(operands.size, 0);
    for (Operand& part : parts_) {
      const Argument value = part.evaluate(operands, rows, failures);
      keep_if(rows, open_, [&](std::uint32_t row) {
        const bool is_null = value.is_null(row);
        const bool is_open = is_null | ((value.at<std::uint8_t>(row) != 0) != decider_);
        unknown_[row] |= is_null;
        truth[row] = is_open != decider_;
        return is_open;
      });
      rows = open_;
      if (rows.empty()) break;
    }
    for (const std::uint32_t row : rows) {
      if (unknown_[row] != 0) answer_.set_null(row);
    }
    return answer_.finish();
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    if (decider_) return keep_true(evaluate(operands, rows, failures), rows, kept);
    parts_.front().expression().select(operands, rows, kept, failures);
    for (std::size_t i = 1; i < parts_.size() && !kept.empty(); ++i) {
      parts_[i].expression().select(operands, kept, open_, failures);
      kept.swap(open_);
    }
  }

 private:
  bool decider_;
  Buffer<std::uint32_t> open_;
  Buffer<std::uint8_t> unknown_;
};

class IsNull final : public Compound {
 public:
  explicit IsNull(Parts value) : Compound(Type::boolean, std::move(value)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const Argument value = parts_[0].evaluate(operands, rows, failures);
    answer_.start(operands.size);
    for (const std::uint32_t row : rows) answer_.set<std::uint8_t>(row, value.is_null(row));
    return answer_.finish();
  }
};

// Tests one value against constants. Filters spend most of their time here.
template <class Cell, class Test>
class Predicate final : public Compound {
 public:
  Predicate(Parts value, Test test)
      : Compound(Type::boolean, std::move(value)), test_(std::move(test)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) override {
    const ColumnView value = parts_[0].expression().evaluate(operands, rows, failures);
    answer_.start(operands.size);
    auto* truth = answer_.cells<std::uint8_t>();
    const auto test = test_.borrow();
    for (const std::uint32_t row : rows) truth[row] = test(value.at<Cell>(row));
    return {Type::boolean, truth, nullptr, value.nulls};
  }

  void select(const Operands& operands, Selection rows, Buffer<std::uint32_t>& kept,
              Failures& failures) override {
    const ColumnView value = parts_[0].expression().evaluate(operands, rows, failures);
    keep_if(rows, kept, [value, test = test_.borrow()](std::uint32_t row) {
      return test(value.at<Cell>(row));
    });
    keep_known(value, kept);
  }

 private:
  Test test_;
};

// Every comparison with a constant asks whether a value lies inside a range, or outside it. NaN
// lies outside all, and so counts as the greatest number.
template <class Cell>
struct Range {
  Cell low;
  Cell high;
  bool outside;

  // A copy can stay in registers.
  Range borrow() const { return *this; }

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
ExpressionPtr range_test(Parts value, Comparison comparison, Cell limit) {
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

template <class Cell>
class Members {
 public:
  explicit Members(const std::vector<Value>& list) : cells_(list.front().type) {
    for (const Value& value : list) cells_.append(value);
    for (std::size_t i = 0; i < list.size(); ++i) sorted_.push_back(cells_.view().at<Cell>(i));
    std::sort(sorted_.begin(), sorted_.end(), kLess);
  }

  auto borrow() const {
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

ExpressionPtr all_of(Parts conditions) {
  return std::make_unique<Connective>(false, std::move(conditions));
}

ExpressionPtr any_of(Parts conditions) {
  return std::make_unique<Connective>(true, std::move(conditions));
}

ExpressionPtr is_null(Parts value) { return std::make_unique<IsNull>(std::move(value)); }

ExpressionPtr is_in(Parts value, const std::vector<Value>& list) {
  return with_cell_type(list.front().type, [&]<class Cell>(Cell) -> ExpressionPtr {
    return std::make_unique<Predicate<Cell, Members<Cell>>>(std::move(value), Members<Cell>(list));
  });
}

ExpressionPtr compare(Parts value, Comparison comparison, const Value& limit) {
  return limit.type == Type::real ? range_test(std::move(value), comparison, limit.real)
                                  : range_test(std::move(value), comparison, limit.integer);
}

}  // namespace hw::expr
