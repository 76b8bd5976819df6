#include <algorithm>

#include "runtime/sql/from_item.hpp"
#include "runtime/sql/time_bound.hpp"

namespace hw::sql {
namespace {

// Whether a join inside `from` may need `condition` as its time bound.
bool is_bound_within(const FromItem& from, const BoundExpr& condition) {
  if (!from.left) return false;
  if (from.left->supplies(condition)) return is_bound_within(*from.left, condition);
  if (from.right->supplies(condition)) return is_bound_within(*from.right, condition);
  return read_time_bound(condition).has_value();
}

// Whether a condition may be pushed below the join, into one side. There it also sees rows that
// will find no partner, so it must not be able to reject them.
bool can_move_into(const FromItem& side, const BoundExpr& condition) {
  return side.supplies(condition) && (!condition.can_fail || is_bound_within(side, condition));
}

// Where each condition of a join's ON and WHERE is tested: on one input, on each pair of rows, or
// on the join's output.
struct ConditionPlacement {
  BoundExprs left;
  BoundExprs right;
  BoundExprs pairing;
  BoundExprs after;
};

ConditionPlacement place_conditions(const FromItem& join, const BoundExprs& filters) {
  const bool is_inner = !join.keeps_unmatched;
  ConditionPlacement placed;
  for (const BoundExprPtr& condition : join.on) {
    (is_inner && can_move_into(*join.left, *condition) ? placed.left
     : can_move_into(*join.right, *condition)          ? placed.right
                                                       : placed.pairing)
        .push_back(condition);
  }
  for (const BoundExprPtr& filter : filters) {
    (can_move_into(*join.left, *filter)    ? placed.left
     : !is_inner                           ? placed.after
     : can_move_into(*join.right, *filter) ? placed.right
                                           : placed.pairing)
        .push_back(filter);
  }
  return placed;
}

struct JoinInput {
  SelectBuilder select;
  BoundExprs keys{};
};

// Moves the equalities between the two inputs out of `conditions`, and into their keys.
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

// Projects an input to its keys, its time column if it has one, and what `wanted` reads. Sets
// `keys` to their indices, and returns the time column.
plan::TimeColumn prepare(JoinInput& side, const BoundExprPtr& time, const BoundExprs& wanted,
                         std::vector<std::size_t>& keys) {
  keys = side.select.project_needed(time ? side.keys + BoundExprs{time} : side.keys, wanted);
  if (!time) return {};
  const std::size_t index = keys.back();
  keys.pop_back();
  return {index, side.select.timing_of(*time).lag()};
}

void describe_join(PlanBuilder& builder, std::size_t node, const JoinInput& left,
                   const JoinInput& right, const TimeBound& bound, const BoundExprs& pairing) {
  const auto& join = std::get<plan::Join>(builder.node(node).operation);
  std::string line = join.keeps_unmatched ? "left join" : "join";
  if (!left.keys.empty()) {
    line += fmt::format(" on ({}) = ({})", describe(left.keys), describe(right.keys));
  }
  if (!pairing.empty()) line += " where " + describe(pairing, " AND ");
  builder.add_description(node, line);
  if (!join.bound)
    return builder.add_description(node, "  holds the lookup rows until the input closes");
  builder.add_description(
      node, fmt::format("  right {} minus left {} is from {} to {}", describe(*bound.right),
                        describe(*bound.left), describe_offset(*bound.low),
                        describe_offset(*bound.high)));
  const auto holds = [&](std::string_view side, Duration reach, Duration lag, Duration lateness) {
    reach = std::max<Duration>(reach, 0);
    builder.add_description(node,
                            fmt::format("  holds a {} row for {}{}", side, describe_offset(reach),
                                        describe_delays(lag, lateness, reach)));
  };
  const Lateness& of_left = left.select.lateness;
  const Lateness& of_right = right.select.lateness;
  holds("left", *bound.high, join.bound->right.lag, of_left.wait_for(of_right));
  holds("right", -*bound.low, join.bound->left.lag, of_right.wait_for(of_left));
}

// Whether the WHERE of a left join discards every matched pair, as `b.ts IS NULL` does, before it
// does anything that could reject one. `never_null` are right columns that a match cannot leave
// NULL.
bool discards_matches(const BoundExprs& after, const BoundExprs& never_null) {
  for (const BoundExprPtr& condition : after) {
    if (condition->can_fail) return false;
    if (condition->kind != ExprKind::is_null) continue;
    const BoundExpr& tested = *condition->children[0];
    const auto is_tested = [&](const BoundExprPtr& column) { return same_expr(*column, tested); };
    if (tested.kind == ExprKind::column && std::ranges::any_of(never_null, is_tested)) return true;
  }
  return false;
}

SelectBuilder plan_join(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                        const BoundExprs& filters, const BoundExprs& wanted) {
  ConditionPlacement placed = place_conditions(from, filters);
  const BoundExprs read = find_distinct(wanted + placed.pairing + placed.after, ExprKind::column);
  JoinInput left{plan_from_item(builder, stream, *from.left, placed.left, read)};
  JoinInput right{plan_from_item(builder, stream, *from.right, placed.right, read)};
  if (left.select.is_lookup && !right.select.is_lookup) {
    if (from.keeps_unmatched) {
      refuse(from.location,
             "a lookup table's row is never known to be unmatched by a stream; put the stream on "
             "the left, or write JOIN");
    }
    std::swap(left, right);
  }
  const TimeBound bound = right.select.is_lookup ? TimeBound()
                                                 : take_time_bound(placed.pairing, left.select,
                                                                   right.select, from.location);
  take_keys(placed.pairing, left, right);

  plan::Join join{.keeps_unmatched = from.keeps_unmatched};
  join.is_anti = from.keeps_unmatched &&
                 std::ranges::none_of(placed.pairing, &BoundExpr::can_fail) &&
                 discards_matches(placed.after,
                                  bound.right ? right.keys + BoundExprs{bound.right} : right.keys);
  const BoundExprs carried = wanted + placed.pairing + placed.after;
  const plan::TimeColumn left_time = prepare(left, bound.left, carried, join.left_keys);
  const plan::TimeColumn right_time = prepare(right, bound.right, carried, join.right_keys);
  SelectBuilder select{&builder, stream, 0, {}, left.select.is_lookup, true, placed.after};
  if (bound.left) {
    join.bound = {left_time, right_time, *bound.low, *bound.high};
    select.timings = timings_after(bound, left.select, right.select, from.keeps_unmatched);
    select.lateness = left.select.lateness.merged(right.select.lateness);
  } else {
    select.timings = left.select.timings;
    select.lateness = left.select.lateness;
  }
  // Later expressions must compute a key again: in an unmatched row the right columns are all NULL,
  // which coalesce(b.x, 0), say, is not.
  for (const BoundExprPtr& expr : left.select.layout.exprs() + right.select.layout.exprs()) {
    select.layout.append(expr->kind == ExprKind::column ? expr : nullptr);
  }
  join.condition = builder.compiler().compile_all_of(placed.pairing, select.layout);
  select.node =
      builder.add_node({std::move(join), {left.select.node, right.select.node}, {}, stream});
  describe_join(builder, select.node, left, right, bound, placed.pairing);
  return select;
}

}  // namespace

SelectBuilder plan_from_item(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted) {
  if (from.left) return plan_join(builder, stream, from, filters, wanted);
  const Relation& relation = from.relation;
  SelectBuilder select{&builder,           stream, relation.node, RowLayout(from.columns),
                       relation.is_lookup, false,  filters};
  select.lateness = relation.lateness;
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    if (relation.columns[i].type != Type::timestamp) continue;
    select.timings.emplace_back(from.columns[i], relation.columns[i].timing);
  }
  return select;
}

}  // namespace hw::sql
