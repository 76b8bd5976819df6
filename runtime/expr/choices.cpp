#include "runtime/expr/compound.hpp"
#include "runtime/expr/make.hpp"

namespace hw::expr {
namespace {

// An expression whose value in each row is that of one of its children.
class ChildPicker : public CompoundExpression {
 public:
  ChildPicker(Type type, Children children) : CompoundExpression(type, std::move(children)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) final {
    chosen_.resize(operands.size);
    pick_children(operands, rows, failures);
    result_.start(operands.size);
    with_cell_type(type(), [&]<class Cell>(Cell) {
      for (const std::uint32_t row : rows) {
        const Argument& source = arguments_[chosen_[row]];
        if (source.is_null(row)) {
          result_.set_null(row);
        } else {
          result_.set(row, source.at<Cell>(row));
        }
      }
    });
    return result_.finish();
  }

 protected:
  // Sets chosen_[row] to the index of a child, which it has evaluated for that row.
  virtual void pick_children(const Operands& operands, Selection rows, Failures& failures) = 0;

  // Evaluates one child for `rows`, and chooses it for them.
  void take(std::uint32_t part, const Operands& operands, Selection rows, Failures& failures) {
    if (rows.empty()) return;
    arguments_[part] = children_[part].evaluate(operands, rows, failures);
    for (const std::uint32_t row : rows) chosen_[row] = part;
  }

  Buffer<std::uint32_t> chosen_;
  Buffer<std::uint32_t> undecided_;
};

class Case final : public ChildPicker {
 public:
  using ChildPicker::ChildPicker;

 private:
  void pick_children(const Operands& operands, Selection rows, Failures& failures) override {
    const auto otherwise = static_cast<std::uint32_t>(children_.size() - 1);
    for (const std::uint32_t row : rows) chosen_[row] = otherwise;
    for (std::uint32_t when = 0; when < otherwise && !rows.empty(); when += 2) {
      children_[when].expression().select(operands, rows, matching_, failures);
      take(when + 1, operands, matching_, failures);
      keep_if(rows, undecided_, [&](std::uint32_t row) { return chosen_[row] == otherwise; });
      rows = undecided_;
    }
    take(otherwise, operands, rows, failures);
  }

  Buffer<std::uint32_t> matching_;
};

class Coalesce final : public ChildPicker {
 public:
  using ChildPicker::ChildPicker;

 private:
  void pick_children(const Operands& operands, Selection rows, Failures& failures) override {
    for (std::uint32_t part = 0; part < children_.size() && !rows.empty(); ++part) {
      take(part, operands, rows, failures);
      keep_if(rows, undecided_, [&](std::uint32_t row) { return arguments_[part].is_null(row); });
      rows = undecided_;
    }
  }
};

// GREATEST or LEAST, which skip NULLs.
class GreatestOrLeast final : public ChildPicker {
 public:
  GreatestOrLeast(Type type, bool greatest, Children children)
      : ChildPicker(type, std::move(children)), greatest_(greatest) {}

 private:
  void pick_children(const Operands& operands, Selection rows, Failures& failures) override {
    evaluate_children(operands, rows, failures);
    with_cell_type(type(), [&]<class Cell>(Cell) {
      for (const std::uint32_t row : rows) {
        std::uint32_t best = 0;
        for (std::uint32_t part = 1; part < arguments_.size(); ++part) {
          if (beats<Cell>(arguments_[part], arguments_[best], row)) best = part;
        }
        chosen_[row] = best;
      }
    });
  }

  template <class Cell>
  bool beats(const Argument& candidate, const Argument& best, std::uint32_t row) const {
    if (candidate.is_null(row) || best.is_null(row)) return best.is_null(row);
    const Cell low = (greatest_ ? best : candidate).at<Cell>(row);
    const Cell high = (greatest_ ? candidate : best).at<Cell>(row);
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      if (type() == Type::decimal) return decimal_less(low, high);
    }
    return sql_less(low, high);
  }

  bool greatest_;
};

}  // namespace

ExpressionPtr case_when(Type type, Children children) {
  return std::make_unique<Case>(type, std::move(children));
}

ExpressionPtr coalesce(Type type, Children values) {
  return std::make_unique<Coalesce>(type, std::move(values));
}

ExpressionPtr greatest_or_least(Type type, bool greatest, Children values) {
  return std::make_unique<GreatestOrLeast>(type, greatest, std::move(values));
}

}  // namespace hw::expr
