#include "runtime/expr/make.hpp"
#include "runtime/expr/operand.hpp"

namespace hw::expr {
namespace {

// Gives, for each row, the cell of one of its parts.
class Choice : public Compound {
 public:
  Choice(Type type, Parts parts) : Compound(type, std::move(parts)) {}

  ColumnView evaluate(const Operands& operands, Selection rows, Failures& failures) final {
    chosen_.resize(operands.size);
    choose(operands, rows, failures);
    answer_.start(operands.size);
    with_cell_type(type(), [&]<class Cell>(Cell) {
      for (const std::uint32_t row : rows) {
        const Argument& source = arguments_[chosen_[row]];
        if (source.is_null(row)) {
          answer_.set_null(row);
        } else {
          answer_.set(row, source.at<Cell>(row));
        }
      }
    });
    return answer_.finish();
  }

 protected:
  // Sets chosen_ for every row.
  virtual void choose(const Operands& operands, Selection rows, Failures& failures) = 0;

  void take(std::uint32_t part, const Operands& operands, Selection rows, Failures& failures) {
    if (rows.empty()) return;
    arguments_[part] = parts_[part].evaluate(operands, rows, failures);
    for (const std::uint32_t row : rows) chosen_[row] = part;
  }

  Buffer<std::uint32_t> chosen_;
  Buffer<std::uint32_t> open_;
};

class Case final : public Choice {
 public:
  using Choice::Choice;

 private:
  void choose(const Operands& operands, Selection rows, Failures& failures) override {
    const auto otherwise = static_cast<std::uint32_t>(parts_.size() - 1);
    for (const std::uint32_t row : rows) chosen_[row] = otherwise;
    for (std::uint32_t when = 0; when < otherwise && !rows.empty(); when += 2) {
      parts_[when].expression().select(operands, rows, met_, failures);
      take(when + 1, operands, met_, failures);
      keep_if(rows, open_, [&](std::uint32_t row) { return chosen_[row] == otherwise; });
      rows = open_;
    }
    take(otherwise, operands, rows, failures);
  }

  Buffer<std::uint32_t> met_;
};

class Coalesce final : public Choice {
 public:
  using Choice::Choice;

 private:
  void choose(const Operands& operands, Selection rows, Failures& failures) override {
    for (std::uint32_t part = 0; part < parts_.size() && !rows.empty(); ++part) {
      take(part, operands, rows, failures);
      keep_if(rows, open_, [&](std::uint32_t row) { return arguments_[part].is_null(row); });
      rows = open_;
    }
  }
};

// GREATEST or LEAST, which skip NULLs.
class Extreme final : public Choice {
 public:
  Extreme(Type type, bool greatest, Parts parts)
      : Choice(type, std::move(parts)), greatest_(greatest) {}

 private:
  void choose(const Operands& operands, Selection rows, Failures& failures) override {
    evaluate_parts(operands, rows, failures);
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
  bool beats(const Argument& rival, const Argument& best, std::uint32_t row) const {
    if (rival.is_null(row) || best.is_null(row)) return best.is_null(row);
    return greatest_ ? sql_less(best.at<Cell>(row), rival.at<Cell>(row))
                     : sql_less(rival.at<Cell>(row), best.at<Cell>(row));
  }

  bool greatest_;
};

}  // namespace

ExpressionPtr choose(Type type, Parts parts) {
  return std::make_unique<Case>(type, std::move(parts));
}

ExpressionPtr coalesce(Type type, Parts values) {
  return std::make_unique<Coalesce>(type, std::move(values));
}

ExpressionPtr extreme(Type type, bool greatest, Parts values) {
  return std::make_unique<Extreme>(type, greatest, std::move(values));
}

}  // namespace hw::expr
