// Planning ASOF JOIN and FOR SYSTEM_TIME AS OF.

#include <algorithm>

#include "runtime/sql/join_inputs.hpp"
#include "runtime/sql/time_bound.hpp"

namespace hw::sql {
namespace {

// The bound that the join's ON sets, which is taken out of `conditions`.
TimeBound take_written_bound(BoundExprs& conditions, const SelectBuilder& left,
                             const SelectBuilder& right, SqlLocation location) {
  const std::vector<TimeBound> bounds = gather_bounds(conditions, left, right);
  if (bounds.size() != 1 || !bounds[0].high || *bounds[0].high > 0 ||
      bounds[0].low > bounds[0].high) {
    refuse(location,
           "an ASOF JOIN finds the latest right row that is not after the left one; its ON needs "
           "one such comparison, as in a.ts >= b.ts or a.ts > b.ts");
  }
  erase_bound(conditions, bounds[0], left, right);
  return bounds[0];
}

TimeBound bound_of_versions(const FromItem& from) {
  const std::vector<RelationColumn>& columns = from.right->relation.columns;
  const auto time = std::ranges::min_element(columns, {}, [](const RelationColumn& column) {
    return std::tuple(!column.timing.is_time(), column.timing.spread(),
                      std::abs(column.timing.high));
  });
  if (!time->timing.is_time())
    refuse(from.location,
           "this has no time column to tell its versions apart; pass its event time on");
  return {from.as_of, from.right->columns[time - columns.begin()], std::nullopt, 0};
}

// A table with a primary key has one version for each value of it, whatever else ON compares.
void take_version_keys(const FromItem& from, BoundExprs& conditions, JoinInput& left,
                       JoinInput& right) {
  const std::vector<std::size_t>& primary_key = from.right->relation.primary_key;
  if (!from.as_of || primary_key.empty()) return take_keys(conditions, left, right);
  for (const std::size_t column : primary_key) {
    const BoundExpr& key = *from.right->columns[column];
    const auto equality = std::ranges::find_if(conditions, [&](const BoundExprPtr& one) {
      return one->is_call("=") &&
             std::ranges::any_of(one->children,
                                 [&](auto& side) { return same_expr(*side, key); }) &&
             std::ranges::any_of(one->children, [&](auto& side) {
               return side->has(ExprKind::column) && from.left->supplies(*side);
             });
    });
    if (equality == conditions.end())
      refuse(from.location,
             "ON must equate each column of the primary key with one of the left side; add {}",
             key.text);
    BoundExprs taken{*equality};
    conditions.erase(equality);
    take_keys(taken, left, right);
  }
}

}  // namespace

SelectBuilder plan_asof_join(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted) {
  BoundExprs of_left;
  BoundExprs of_right;
  BoundExprs pairing;
  BoundExprs after;
  for (const BoundExprPtr& filter : filters)
    (can_move_into(*from.left, *filter) ? of_left : after).push_back(filter);
  // ASOF chooses among the rows that meet ON. FOR SYSTEM_TIME tests the version that it has found.
  for (const BoundExprPtr& condition : from.on)
    (!from.as_of && from.right->supplies(*condition) ? of_right : pairing).push_back(condition);
  BoundExprs read = wanted + pairing + after;
  if (from.as_of) read.push_back(from.as_of);
  read = find_distinct(read, ExprKind::column);
  JoinInput left{plan_from_item(builder, stream, *from.left, of_left, read)};
  JoinInput right{plan_from_item(builder, stream, *from.right, of_right, read)};

  const TimeBound bound =
      from.as_of ? bound_of_versions(from)
                 : take_written_bound(pairing, left.select, right.select, from.location);
  const Timing timing = left.select.timing_of(*bound.left);
  require_time(timing, *bound.left, "a join at a time");
  require_time(right.select.timing_of(*bound.right), *bound.right, "a join at a time");
  take_version_keys(from, pairing, left, right);
  for (const BoundExprPtr& condition : pairing) {
    if (from.as_of || from.left->supplies(*condition)) continue;
    refuse(condition->location,
           "besides its time, the ON of an ASOF JOIN compares the two sides only with =; move this "
           "to WHERE, which tests the row that was found");
  }

  const BoundExprs carried = wanted + pairing + after;
  const plan::TimeColumn left_time = left.prepare(bound.left, carried);
  const plan::TimeColumn right_time = right.prepare(bound.right, carried);
  const std::optional<Duration> ttl = bound.low ? -*bound.low : from.ttl;
  SelectBuilder select{&builder,
                       stream,
                       0,
                       joined_layout(left, right),
                       false,
                       true,
                       after,
                       left.select.timings,
                       left.select.lateness.merged(right.select.lateness).after_waiting()};
  plan::AsofJoin join{{{left_time.index, timing.high}, left.key_columns, -timing.low},
                      right_time,
                      right.key_columns,
                      -*bound.high,
                      ttl,
                      from.keeps_unmatched,
                      builder.compiler().compile_all_of(pairing, select.layout)};
  select.node =
      builder.add_node({std::move(join), {left.select.node, right.select.node}, {}, stream});
  builder.notes(select.node).conditions = pairing;
  builder.add_description(
      select.node, fmt::format("{}join with the latest right {} at left {}{}",
                               from.keeps_unmatched ? "left " : "", describe(*bound.right),
                               describe(*bound.left), describe_pairing(left, right, pairing)));
  builder.add_description(
      select.node,
      fmt::format(
          "  holds a left row until both watermarks pass it{}, and each key's latest right row {}",
          describe_delays(right_time.lag, left.select.lateness.wait_for(select.lateness)),
          describe_ttl(ttl)));
  return select;
}

}  // namespace hw::sql
