#include <algorithm>
#include <cmath>

#include "runtime/sql/bound_expr.hpp"

// Interval arithmetic on expressions. It may always answer with a wider range than the true one.
namespace hw::sql {
namespace {

constexpr ValueRange kAny;

ValueRange truth(bool may_be_false, bool may_be_true, bool may_be_null) {
  return {may_be_false ? 0.0 : 1.0, may_be_true ? 1.0 : 0.0, may_be_null};
}

ValueRange constant_range(const BoundExpr& constant) {
  const double value =
      constant.type == Type::real ? constant.real : static_cast<double>(constant.number);
  if (constant.is_null) return kAny;
  if (has_offsets(stored_type(constant.type)) || !std::isfinite(value))
    return {.may_be_null = false};
  return {value, value, false};
}

ValueRange binary_range(const BoundExpr& call, const ValueRange& a, const ValueRange& b) {
  const bool may_be_null = a.may_be_null || b.may_be_null;
  const bool may_be_equal = a.low <= b.high && b.low <= a.high;
  const bool may_differ = a.low < b.high || b.low < a.high;
  if (call.is_call("=")) return truth(may_differ, may_be_equal, may_be_null);
  if (call.is_call("<>")) return truth(may_be_equal, may_differ, may_be_null);
  if (call.is_call("<")) return truth(a.high >= b.low, a.low < b.high, may_be_null);
  if (call.is_call("<=")) return truth(a.high > b.low, a.low <= b.high, may_be_null);
  if (call.is_call("+")) return {a.low + b.low, a.high + b.high, may_be_null};
  if (call.is_call("-")) return {a.low - b.high, a.high - b.low, may_be_null};
  if (a.low > 0 && b.low > 0 && call.is_call("*")) return {a.low * b.low, kAny.high, may_be_null};
  if (a.low > 0 && b.low > 0 && call.is_call("/")) {
    const double least = a.low / b.high;
    return {call.type == Type::real ? least : std::floor(least), kAny.high, may_be_null};
  }
  return {.may_be_null = may_be_null};
}

ValueRange call_range(const BoundExpr& call) {
  const ValueRange& first = call.children[0]->facts.range;
  if (call.is_call("->") || call.is_call("->>") || call.is_call("#>")) return kAny;
  if (call.children.size() == 2) return binary_range(call, first, call.children[1]->facts.range);
  if (call.is_call("not")) return truth(!first.excludes(1), !first.excludes(0), first.may_be_null);
  if (!call.is_call("cast") || call.children[0]->type != Type::bigint) return kAny;
  if (call.type == Type::boolean) return truth(!first.excludes(0), true, first.may_be_null);
  return call.type == Type::real ? first : kAny;
}

// AND is the least of its operands, and OR the greatest.
ValueRange logic_range(const BoundExpr& logic) {
  const auto pick = [&](double a, double b) {
    return logic.kind == ExprKind::all_of ? std::min(a, b) : std::max(a, b);
  };
  ValueRange range = logic.children[0]->facts.range;
  for (const BoundExprPtr& child : logic.children) {
    const ValueRange& next = child->facts.range;
    range = {pick(range.low, next.low), pick(range.high, next.high),
             range.may_be_null || next.may_be_null};
  }
  return range;
}

ValueRange coalesce_range(const BoundExprs& values) {
  ValueRange range = values[0]->facts.range;
  for (const BoundExprPtr& value : values) {
    if (!range.may_be_null) break;
    const ValueRange& next = value->facts.range;
    range = {std::min(range.low, next.low), std::max(range.high, next.high), next.may_be_null};
  }
  return range;
}

ValueRange in_list_range(const BoundExprs& children) {
  const ValueRange& value = children[0]->facts.range;
  const bool may_match = std::any_of(children.begin() + 1, children.end(), [&](const auto& item) {
    return item->facts.range.low <= value.high && value.low <= item->facts.range.high;
  });
  return truth(true, may_match, value.may_be_null);
}

// Every group has a row, but a FILTER or a NULL can still leave an aggregate with no value.
ValueRange aggregate_range(const BoundExpr& call) {
  if (call.aggregate == nullptr) return kAny;
  const ValueRange argument =
      call.children.empty() ? ValueRange{.may_be_null = false} : call.children[0]->facts.range;
  const bool may_be_empty = call.is_filtered || argument.may_be_null;
  if (call.is_aggregate("count")) return {may_be_empty ? 0.0 : 1.0, kAny.high, false};
  if (call.is_aggregate("sum")) {
    return {argument.low >= 0 ? argument.low : kAny.low, kAny.high, may_be_empty};
  }
  for (const std::string_view name : {"min", "max", "avg", "first", "last"}) {
    if (call.is_aggregate(name)) return {argument.low, argument.high, may_be_empty};
  }
  return kAny;
}

}  // namespace

ValueRange derive_range(const BoundExpr& expr) {
  switch (expr.kind) {
    case ExprKind::column:
      return expr.facts.range;
    case ExprKind::constant:
      return constant_range(expr);
    case ExprKind::builtin:
      return call_range(expr);
    case ExprKind::all_of:
    case ExprKind::any_of:
      return logic_range(expr);
    case ExprKind::coalesce:
      return coalesce_range(expr.children);
    case ExprKind::is_null:
      return truth(true, expr.children[0]->facts.range.may_be_null, false);
    case ExprKind::in_list:
      return in_list_range(expr.children);
    case ExprKind::window_column:
      return {.may_be_null = expr.children[0]->facts.range.may_be_null};
    case ExprKind::aggregate:
      return aggregate_range(expr);
    case ExprKind::window_function:
      if (expr.over->kind != OverClause::Kind::lag) return kAny;
      return {expr.children[0]->facts.range.low, expr.children[0]->facts.range.high, true};
    case ExprKind::user_call:
    case ExprKind::try_or_null:
    case ExprKind::row_time:
    case ExprKind::case_when:
    case ExprKind::greatest:
    case ExprKind::least:
      return kAny;
  }
  __builtin_unreachable();
}

}  // namespace hw::sql
