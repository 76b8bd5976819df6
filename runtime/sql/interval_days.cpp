#include "runtime/sql/interval_days.hpp"

#include "runtime/expr/calendar.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

BoundExprPtr explicit_days_of(const BoundExprPtr& interval, const RowLayout& layout) {
  if (BoundExprPtr days = days_of(interval, layout)) return days;
  return call(kIntervalDays, {interval}, interval->location);
}

// The children, with each interval replaced by its days.
BoundExprs with_days(BoundExprs children, const RowLayout& layout) {
  for (BoundExprPtr& child : children) {
    if (child->type == kInterval) child = explicit_days_of(child, layout);
  }
  return children;
}

BoundExprPtr days_of_call(const BoundExpr& made, const RowLayout& layout) {
  if (made.is_call("cast")) return call(kIntervalDays, made.children, made.location);
  if (made.is_call("abs") || made.is_call(kRetype) || made.children[0]->type == Type::timestamp)
    return nullptr;
  // +, -, * or /. A fraction of a day turns into hours.
  return call("trunc", {call(made.text, with_days(made.children, layout), made.location)},
              made.location);
}

// For coalesce, greatest and least: the days of the first argument that equals the result.
BoundExprPtr days_of_choice(const BoundExprPtr& choice, const RowLayout& layout) {
  BoundExprs branches;
  for (const BoundExprPtr& argument : choice->children) {
    if (&argument != &choice->children.back()) {
      branches.push_back(call("=", {choice, argument}, choice->location));
    }
    branches.push_back(explicit_days_of(argument, layout));
  }
  return make_expr(ExprKind::case_when, Type::real, branches, choice->location);
}

}  // namespace

BoundExprPtr days_of(const BoundExprPtr& interval, const RowLayout& layout) {
  if (interval->kind == ExprKind::constant || !interval->facts.may_have_days) {
    return make_constant(Type::real, {Type::real, 0, static_cast<double>(interval->facts.days)},
                         interval->location);
  }
  if (layout.find(*interval)) return nullptr;
  switch (interval->kind) {
    case ExprKind::builtin:
      return days_of_call(*interval, layout);
    case ExprKind::case_when:
      return make_expr(ExprKind::case_when, Type::real, with_days(interval->children, layout),
                       interval->location);
    case ExprKind::coalesce:
    case ExprKind::greatest:
    case ExprKind::least:
      return days_of_choice(interval, layout);
    case ExprKind::column:
    case ExprKind::aggregate:
    case ExprKind::window_function:
    case ExprKind::try_or_null:
    case ExprKind::constant:  // this and the rest cannot occur
    case ExprKind::user_call:
    case ExprKind::all_of:
    case ExprKind::any_of:
    case ExprKind::is_null:
    case ExprKind::in_list:
    case ExprKind::row_time:
    case ExprKind::window_column:
      return nullptr;
  }
  __builtin_unreachable();
}

BoundExprPtr extract_with_days(const BoundExprs& arguments, const RowLayout& layout,
                               SqlLocation location) {
  if (arguments.size() != 2 || arguments[1]->type != kInterval ||
      static_cast<TimeField>(arguments[0]->number) == TimeField::epoch) {
    return nullptr;
  }
  const BoundExprPtr days = days_of(arguments[1], layout);
  return days ? call("extract", arguments + BoundExprs{days}, location) : nullptr;
}

}  // namespace hw::sql
