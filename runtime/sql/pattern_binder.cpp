#include "runtime/sql/pattern_binder.hpp"

#include <algorithm>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/decimals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = tree::Expr::Kind;
using TermKind = plan::PatternTerm::Kind;

bool is_call_of(const tree::Expr& node, std::string_view names) {
  return node.kind == Kind::call && is_among(node.text, names);
}

std::uint32_t bind_offset(const FunctionCall& call, std::int64_t otherwise, std::int64_t most) {
  call.expect_arguments(1, 2);
  const tree::Exprs& operands = call.written.operands;
  const BoundExprPtr offset =
      operands.size() == 2 ? call.binder.bind(*operands[1]) : make_integer(otherwise, 0);
  if (offset->type == Type::bigint && offset->is_value() && offset->number >= 0 &&
      offset->number <= most) {
    return static_cast<std::uint32_t>(offset->number);
  }
  refuse(offset->location, "the offset of {} is a number of rows, from 0 to {}", call.name(), most);
}

}  // namespace

Binder PatternBinder::binder_of_one_row(Named& named) const {
  Binder binder = rows_;
  binder.intercept = [this, &named](const tree::Expr& node) -> BoundExprPtr {
    if (is_call_of(node, "prev first last"))
      refuse(node.location, "{} cannot be nested here; only PREV takes a FIRST or LAST", node.text);
    if (node.kind != Kind::column && (node.kind != Kind::star || node.names.size() != 1))
      return nullptr;
    const bool is_star = node.kind == Kind::star;
    const auto variable = is_star                 ? program_.index_of(node.names[0])
                          : node.names.size() > 1 ? program_.find(node.names[0].text)
                                                  : std::nullopt;
    if (std::exchange(named.has_column, true) && named.variable != variable) {
      refuse(node.location, "the columns of one call must all be of one pattern variable");
    }
    named.variable = variable;
    return is_star ? make_boolean(true, node.location)
                   : rows_.bind_names(std::span(node.names).subspan(variable ? 1 : 0));
  };
  return binder;
}

BoundExprPtr PatternBinder::add_term(const plan::PatternTerm& term, const BoundExprPtr& input,
                                     SqlLocation location) {
  const auto identity = [](const plan::PatternTerm& one) {
    return std::tuple(one.kind, one.variable, one.offset, one.back);
  };
  for (const Term& known : terms) {
    if (identity(known.term) == identity(term) &&
        (input && known.input ? same_expr(*input, *known.input) : input == known.input))
      return known.column;
  }
  if (terms.size() == kMaxColumns)
    refuse(location, "a pattern may read up to {} values", kMaxColumns);
  Type type = term.kind == TermKind::count ? Type::bigint : input->type;
  if (term.kind == TermKind::sum && is_decimal(type))
    type = decimal_type({Digits::kMost, digits_of(type).scale});
  constexpr std::string_view kNames[] = {"", "first", "last", "count", "sum", "min", "max"};
  std::string name = fmt::format("{}{}{}", term.variable ? program_.variables[*term.variable] : "",
                                 term.variable ? "." : "", input ? describe(*input) : "*");
  if (term.kind != TermKind::current)
    name = fmt::format("{}({})", kNames[static_cast<int>(term.kind)], name);
  if (term.back > 0) name = fmt::format("prev({})", name);
  terms.push_back({rows_.catalog.add_column(name, type, location), term, input});
  return terms.back().column;
}

// `node` is a column, PREV, FIRST or LAST, and `term` has what the calls around it have said.
BoundExprPtr PatternBinder::bind_navigation(const tree::Expr& node, plan::PatternTerm term) {
  const FunctionCall call{rows_, node};
  if (is_call_of(node, "prev") && term.kind == TermKind::current && term.back == 0) {
    term.back = bind_offset(call, 1, kMaxLookback);
    return bind_navigation(*node.operands[0], term);
  }
  if (is_call_of(node, "first last") && term.kind == TermKind::current) {
    term.kind = node.text == "first" ? TermKind::first : TermKind::last;
    term.offset = bind_offset(call, 0, kMaxPatternOffset);
    return bind_navigation(*node.operands[0], term);
  }
  Named named;
  const BoundExprPtr input = default_to_text(binder_of_one_row(named).bind(node));
  require_row_value(input, "PREV, FIRST or LAST");
  // In its own condition, a variable's last row is the one that is being tested.
  const bool is_tested = defined_ && named.variable.value_or(*defined_) == defined_;
  if (term.kind != TermKind::first && term.offset == 0)
    term.kind = is_tested ? TermKind::current : TermKind::last;
  if (term.kind != TermKind::current) term.variable = named.variable;
  return add_term(term, input, node.location);
}

// An aggregate in DEFINE, over the rows so far.
BoundExprPtr PatternBinder::bind_running(BoundExpr aggregate,
                                         std::optional<std::uint32_t> variable) {
  const SqlLocation location = aggregate.location;
  if (aggregate.function || aggregate.is_distinct || aggregate.is_filtered ||
      !is_among(aggregate.text, "count sum avg min max")) {
    refuse(location,
           "the aggregates of DEFINE are count, sum, avg, min and max, without DISTINCT or FILTER");
  }
  const BoundExprPtr input = aggregate.children.empty() ? nullptr : aggregate.children[0];
  const auto term = [&](TermKind kind) { return add_term({kind, variable}, input, location); };
  const std::string& name = aggregate.text;
  if (name == "avg")
    return call("/", {cast(term(TermKind::sum), Type::real, location), term(TermKind::count)},
                location);
  return term(name == "count" ? TermKind::count
              : name == "sum" ? TermKind::sum
              : name == "min" ? TermKind::min
                              : TermKind::max);
}

BoundExprPtr PatternBinder::intercept(const tree::Expr& node) {
  if (node.kind == Kind::call && node.call->over != nullptr)
    refuse(node.location, "a pattern takes no OVER; write PREV(x) for the row before");
  if (node.kind == Kind::column || is_call_of(node, "prev first last"))
    return bind_navigation(node, {});
  if (is_call_of(node, "match_rowtime") && !defined_) return rowtime_();
  if (is_call_of(node, "match_proctime")) return make_constant(kProcessingTime, {}, node.location);
  Named named;
  const Binder binder = binder_of_one_row(named);
  if (node.kind != Kind::call || !is_aggregate({binder, node})) return nullptr;
  return bind_aggregate({binder, node}, [&](BoundExpr made) {
    for (const BoundExprPtr& part : made.children) require_row_value(part, "an aggregate");
    if (defined_) return bind_running(std::move(made), named.variable);
    const BoundExprPtr aggregate = make_expr(std::move(made));
    aggregates.push_back(
        {rows_.catalog.add_column(describe(*aggregate), aggregate->type, node.location),
         named.variable, aggregate});
    return aggregates.back().column;
  });
}

BoundExprPtr PatternBinder::bind(const tree::Expr& expr) {
  Binder binder = rows_;
  binder.intercept = [this](const tree::Expr& node) { return intercept(node); };
  BoundExprPtr bound = binder.bind(expr);
  rows_.catalog.builder.count_expr_nodes(bound->size, bound->location);
  return bound;
}

BoundExprPtr PatternBinder::bind_condition(const tree::Expr& condition, std::uint32_t variable) {
  defined_ = variable;
  return coerce(bind(condition), Type::boolean, "DEFINE");
}

BoundExprPtr PatternBinder::bind_flag(const tree::Expr& condition, std::uint32_t variable) const {
  PatternBinder trial(rows_, program_);
  // A flag is computed for every row, so one that can fail would reject rows that nothing tests.
  if (trial.bind_condition(condition, variable)->can_fail) return nullptr;
  for (const Term& each : trial.terms) {
    if (each.term.kind != TermKind::current || each.term.back > 0 || each.input->can_fail)
      return nullptr;
  }
  Binder binder = rows_;
  binder.intercept = [&](const tree::Expr& node) -> BoundExprPtr {
    const BoundExprPtr column = trial.intercept(node);
    return column ? std::ranges::find(trial.terms, column, &Term::column)->input : nullptr;
  };
  return coerce(binder.bind(condition), Type::boolean, "DEFINE");
}

BoundExprPtr PatternBinder::bind_measure(const tree::Expr& measure,
                                         std::function<BoundExprPtr()> rowtime) {
  rowtime_ = std::move(rowtime);
  return default_to_text(bind(measure));
}

}  // namespace hw::sql
