#include "runtime/questions/failed_terms.hpp"

#include <cmath>

#include "runtime/expr/compound.hpp"
#include "runtime/questions/column_flow.hpp"
#include "runtime/questions/comparisons.hpp"
#include "runtime/sql/condition.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::questions {
namespace {

using namespace sql;

// What cannot be measured is furthest.
double distance_between(Views sides, std::uint32_t row) {
  const double distance =
      sides.empty() ? NAN
                    : std::abs(as_number(sides[0].value(row)) - as_number(sides[1].value(row)));
  return std::isnan(distance) ? INFINITY : distance;
}

// The values whose test the term is, in the order of its text. Empty if it is no simple test.
BoundExprs tested_by(const BoundExpr& term) {
  if (term.kind == ExprKind::in_list || term.kind == ExprKind::is_null) return {term.children[0]};
  BoundExprs values = is_comparison(term) ? term.children : BoundExprs();
  std::erase_if(values,
                [](const BoundExprPtr& value) { return value->kind == ExprKind::constant; });
  std::ranges::stable_sort(values, {}, &BoundExpr::location);
  return values;
}

}  // namespace

FailedTerms::FailedTerms(const QueryText& text, const BoundExprs& terms, const RowLayout& layout,
                         const BoundExprs& columns, const std::vector<Field>& fields) {
  const auto compile = [&](const BoundExprPtr& expr) {
    return ExprCompiler().compile(*expr, layout);
  };
  for (const BoundExprPtr& column : columns) columns_.push_back(compile(column));
  const std::vector<std::string> texts = written_terms(text, terms);
  for (const BoundExprPtr& term : terms) {
    Term& made = terms_.emplace_back(Term{texts[terms_.size()], compile(term), {fields}});
    if (is_comparison(*term)) {
      for (const BoundExprPtr& side : term->children) made.sides.push_back(compile(side));
    }
    const BoundExprs tested = tested_by(*term);
    const RowLayout read = layout.used_by({term});
    for (const BoundExprPtr& value : tested.empty() ? read.exprs() : tested) {
      std::vector<Field>& shown = made.shape.columns;
      Field field = field_of(*value);
      std::optional<std::size_t> place = RowLayout(columns).find(*value);
      if (!place || (field.name != shown[*place].name && !field.name.empty())) {
        if (place) made.shape.repeats.push_back(*place);
        while (std::ranges::count(shown, field.name, &Field::name) > 0) field.name += '\'';
        place = shown.size();
        shown.push_back(field);
        made.more_columns.push_back(compile(value));
      }
      if (!tested.empty()) made.shape.compared.push_back(*place);
    }
  }
}

Selection FailedTerms::test(const engine::Batch& batch, Selection rows,
                            const std::function<void(const Miss&)>& missed) {
  const Operands operands{batch.columns, batch.size, batch.times};
  Failures failures;
  for (Term& term : terms_) {
    if (rows.empty()) break;
    Buffer<std::uint32_t> passed;
    failures.clear();
    term.test->select(operands, rows, passed, failures);
    std::vector<bool> is_settled(batch.size);
    for (const std::uint32_t row : passed) is_settled[row] = true;
    for (const Failure& failure : failures) is_settled[failure.row] = true;
    Buffer<std::uint32_t> failed;
    keep_if(rows, failed, [&](std::uint32_t row) { return !is_settled[row]; });
    passed_.swap(passed);
    rows = passed_;
    if (failed.empty()) continue;

    const auto evaluate = [&](std::vector<ExpressionPtr>& exprs, std::vector<ColumnView>& into) {
      for (const ExpressionPtr& expr : exprs)
        into.push_back(expr->evaluate(operands, failed, failures));
    };
    std::vector<ColumnView> shown;
    std::vector<ColumnView> sides;
    evaluate(columns_, shown);
    evaluate(term.more_columns, shown);
    evaluate(term.sides, sides);
    for (const std::uint32_t row : failed)
      missed({term.text, term.shape, shown, row, distance_between(sides, row)});
  }
  return rows;
}

}  // namespace hw::questions
