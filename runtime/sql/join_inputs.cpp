#include "runtime/sql/join_inputs.hpp"

#include "runtime/sql/time_bound.hpp"

namespace hw::sql {
namespace {

// Whether a join inside `from` may need `condition` as its time bound.
bool is_bound_within(const FromItem& from, const BoundExpr& condition) {
  if (!from.left) return false;
  if (from.left->supplies(condition)) return is_bound_within(*from.left, condition);
  if (from.right && from.right->supplies(condition)) return is_bound_within(*from.right, condition);
  return read_time_bound(condition).has_value();
}

}  // namespace

bool can_move_into(const FromItem& side, const BoundExpr& condition) {
  return side.supplies(condition) && (!condition.can_fail || is_bound_within(side, condition));
}

plan::TimeColumn JoinInput::prepare(const BoundExprPtr& time, const BoundExprs& wanted) {
  key_columns = select.project_needed(time ? keys + BoundExprs{time} : keys, wanted);
  if (!time) return {};
  const std::size_t index = key_columns.back();
  key_columns.pop_back();
  return {index, select.timing_of(*time).lag()};
}

void take_keys(BoundExprs& conditions, JoinInput& left, JoinInput& right) {
  const auto reads = [](const JoinInput& side, const BoundExprPtr& expr) {
    return expr->has(ExprKind::column) && side.select.layout.covers(*expr);
  };
  BoundExprs rest;
  for (const BoundExprPtr& condition : conditions) {
    // A key is computed first, so one that can fail must not overtake a condition that guards it.
    if (condition->is_call("=") && (!condition->can_fail || rest.empty())) {
      const std::size_t ours = reads(left, condition->children[0]) ? 0 : 1;
      if (reads(left, condition->children[ours]) && reads(right, condition->children[1 - ours])) {
        left.keys.push_back(condition->children[ours]);
        right.keys.push_back(condition->children[1 - ours]);
        continue;
      }
    }
    rest.push_back(condition);
  }
  conditions = std::move(rest);
}

// Later expressions must compute a key again: in an unmatched row the right columns are all NULL,
// which coalesce(b.x, 0), say, is not.
RowLayout joined_layout(const JoinInput& left, const JoinInput& right) {
  RowLayout layout;
  for (const BoundExprPtr& expr : left.select.layout.exprs() + right.select.layout.exprs()) {
    layout.append(expr->kind == ExprKind::column ? expr : nullptr);
  }
  return layout;
}

std::string describe_pairing(const JoinInput& left, const JoinInput& right,
                             const BoundExprs& conditions) {
  const std::string keys =
      left.keys.empty() ? ""
                        : fmt::format(" on ({}) = ({})", describe(left.keys), describe(right.keys));
  return conditions.empty() ? keys : keys + " where " + describe(conditions, " AND ");
}

}  // namespace hw::sql
