#include "runtime/sql/value_facts.hpp"

#include <algorithm>

#include "runtime/sql/bound_expr.hpp"

namespace hw::sql {
namespace {

// What a node has merely because its children have it.
ValueFacts inherit_facts(const BoundExpr& expr) {
  ValueFacts facts{.may_have_days = false};
  for (const BoundExprPtr& child : expr.children) {
    const ValueFacts& known = child->facts;
    facts.assumes_rows |= known.assumes_rows;
    if (child->type == expr.type) {
      facts.is_fractional_in_postgres |= known.is_fractional_in_postgres;
      facts.is_local_time |= known.is_local_time;
      facts.may_have_days |= known.may_have_days;
    }
    if (child->type == Type::boolean) continue;  // a condition has used up its times
    if (!facts.zoned_table) facts.zoned_table = known.zoned_table;
    if (!facts.local_literal) facts.local_literal = known.local_literal;
  }
  return facts;
}

}  // namespace

ValueFacts ValueFacts::merged(const ValueFacts& other) const {
  return {.range = {std::min(range.low, other.range.low), std::max(range.high, other.range.high),
                    range.may_be_null || other.range.may_be_null},
          .assumes_rows = assumes_rows || other.assumes_rows,
          .is_fractional_in_postgres = is_fractional_in_postgres || other.is_fractional_in_postgres,
          .is_local_time = is_local_time && other.is_local_time,
          .zoned_table = zoned_table ? zoned_table : other.zoned_table,
          .may_have_days = may_have_days || other.may_have_days};
}

ValueFacts derive_facts(const BoundExpr& expr) {
  ValueFacts facts = expr.children.empty() ? expr.facts : inherit_facts(expr);
  facts.range = derive_range(expr);
  if (expr.kind == ExprKind::constant) facts.may_have_days = facts.days != 0;
  if (expr.aggregate != nullptr) facts.assumes_rows |= !facts.range.may_be_null;
  if (expr.is_aggregate("count") || (expr.over && expr.over->kind == OverClause::Kind::rank))
    facts.is_fractional_in_postgres = false;
  if (expr.is_aggregate("sum") || expr.is_call("sign")) {
    facts.is_fractional_in_postgres = expr.type == Type::bigint;
  }
  if (expr.is_call("timezone")) {
    facts.is_local_time = true;
    facts.zoned_table.reset();
  }
  // An interval that is made from times or text.
  if (expr.kind == ExprKind::builtin && expr.type == kInterval &&
      (expr.is_call("cast") || expr.children[0]->type == Type::timestamp)) {
    facts.may_have_days = true;
  }
  return facts;
}

}  // namespace hw::sql
