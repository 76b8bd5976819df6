#pragma once

#include "runtime/sql/functions.hpp"
#include "runtime/sql/pattern_program.hpp"

namespace hw::sql {

// Binds the expressions of DEFINE or of MEASURES. What they read from the matched rows becomes
// terms and aggregates, each with a column of its own that stands for it.
class PatternBinder {
 public:
  struct Term {
    BoundExprPtr column;
    plan::PatternTerm term;  // without its input column
    BoundExprPtr input;      // what it reads from a row; null for count(*)
  };
  struct Aggregated {
    BoundExprPtr column;
    std::optional<std::uint32_t> variable;
    BoundExprPtr aggregate;
  };

  // `rows` has the columns of the input.
  PatternBinder(const Binder& rows, const PatternProgram& program)
      : rows_(rows), program_(program) {}

  // The condition of `variable`, over the terms.
  BoundExprPtr bind_condition(const tree::Expr& condition, std::uint32_t variable);
  // The same over the input's columns, or null if it reads more than the row that it tests.
  BoundExprPtr bind_flag(const tree::Expr& condition, std::uint32_t variable) const;
  // `rowtime` gives the value of MATCH_ROWTIME().
  BoundExprPtr bind_measure(const tree::Expr& measure, std::function<BoundExprPtr()> rowtime);

  // The column for a term, which is added if it is new.
  BoundExprPtr add_term(const plan::PatternTerm& term, const BoundExprPtr& input,
                        SqlLocation location);

  std::vector<Term> terms;
  std::vector<Aggregated> aggregates;

 private:
  // The variable that an expression's columns name, which all of them must agree on.
  struct Named {
    std::optional<std::uint32_t> variable;
    bool has_column = false;
  };

  Binder binder_of_one_row(Named& named) const;
  BoundExprPtr bind(const tree::Expr& expr);
  BoundExprPtr intercept(const tree::Expr& node);
  BoundExprPtr bind_navigation(const tree::Expr& node, plan::PatternTerm term);
  BoundExprPtr bind_running(BoundExpr aggregate, std::optional<std::uint32_t> variable);

  const Binder& rows_;
  const PatternProgram& program_;
  std::optional<std::uint32_t> defined_;  // absent for a measure
  std::function<BoundExprPtr()> rowtime_;
};

}  // namespace hw::sql
