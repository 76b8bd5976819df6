#include <algorithm>

#include "runtime/sql/join_inputs.hpp"
#include "runtime/sql/over.hpp"
#include "runtime/sql/time_bound.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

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
    (can_move_into(*join.left, *filter)                 ? placed.left
     : !is_inner || join.kind == FromItem::Kind::exists ? placed.after
     : can_move_into(*join.right, *filter)              ? placed.right
                                                        : placed.pairing)
        .push_back(filter);
  }
  return placed;
}

void describe_join(PlanBuilder& builder, std::size_t node, const JoinInput& left,
                   const JoinInput& right, const TimeBound& bound, const BoundExprs& pairing,
                   bool is_test) {
  const auto& join = std::get<plan::Join>(builder.node(node).operation);
  const std::string kind = join.stops_at_first       ? "keep the left rows that have a partner"
                           : join.is_anti && is_test ? "keep the left rows that have no partner"
                           : join.keeps_unmatched    ? "left join"
                                                     : "join";
  builder.add_description(node, kind + describe_pairing(left, right, pairing));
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

// A row's earliest partner is the first that it meets, if the partners come in order.
void sort_by_time(JoinInput& side, const BoundExpr& time, const plan::TimeColumn& column) {
  SelectBuilder& select = side.select;
  const Timing timing = select.timing_of(time);
  const plan::Ordering order{{column.index, timing.high}, side.key_columns, -timing.low};
  select.node = select.builder->add_node(
      {plan::Sort{order}, {select.node}, select.builder->node(select.node).types, select.stream});
  select.builder->add_description(select.node, "put in order of " + describe(time));
  select.lateness = select.lateness.after_waiting();
}

// One join operator, before it is planned.
struct Pairing {
  JoinInput left;
  JoinInput right;
  BoundExprs conditions;
  BoundExprs after;
  bool keeps_unmatched;
  bool is_test = false;  // for EXISTS and its like, which give only left rows
  TimeBound bound{};

  void take_conditions(const FromItem& from) {
    if (left.select.is_lookup && !right.select.is_lookup) {
      if (keeps_unmatched || is_test) {
        refuse(from.location,
               "a lookup table's row is never known to be unmatched by a stream; put the stream on "
               "the left, or write JOIN");
      }
      std::swap(left, right);
    }
    if (!right.select.is_lookup)
      bound = take_time_bound(conditions, left.select, right.select, from.ttl, from.location);
    take_keys(conditions, left, right);
  }

  SelectBuilder plan(const BoundExprs& wanted) {
    PlanBuilder& builder = *left.select.builder;
    plan::Join join{.keeps_unmatched = keeps_unmatched,
                    .stops_at_first = is_test && !keeps_unmatched};
    join.is_anti =
        keeps_unmatched &&
        (is_test || (std::ranges::none_of(conditions, &BoundExpr::can_fail) &&
                     discards_matches(
                         after, bound.right ? right.keys + BoundExprs{bound.right} : right.keys)));
    const BoundExprs carried = wanted + conditions + after;
    const plan::TimeColumn left_time = left.prepare(bound.left, carried);
    const plan::TimeColumn right_time = right.prepare(bound.right, carried);
    join.left_keys = left.key_columns;
    join.right_keys = right.key_columns;
    SelectBuilder select{&builder,
                         left.select.stream,
                         0,
                         joined_layout(left, right),
                         left.select.is_lookup,
                         true,
                         after,
                         left.select.timings,
                         left.select.lateness};
    if (bound.left) {
      if (join.stops_at_first) sort_by_time(right, *bound.right, right_time);
      join.bound = {left_time, right_time, *bound.low, *bound.high};
      select.timings = timings_after(bound, left.select, right.select, keeps_unmatched);
      select.lateness = left.select.lateness.merged(right.select.lateness);
    }
    join.condition = builder.compiler().compile_all_of(conditions, select.layout);
    select.node = builder.add_node(
        {std::move(join), {left.select.node, right.select.node}, {}, select.stream});
    builder.notes(select.node).conditions = conditions;
    describe_join(builder, select.node, left, right, bound, conditions, is_test);
    return select;
  }
};

SelectBuilder plan_join(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                        const BoundExprs& filters, const BoundExprs& wanted) {
  const ConditionPlacement placed = place_conditions(from, filters);
  const BoundExprs read = find_distinct(wanted + placed.pairing + placed.after, ExprKind::column);
  Pairing pairing{{plan_from_item(builder, stream, *from.left, placed.left, read)},
                  {plan_from_item(builder, stream, *from.right, placed.right, read)},
                  placed.pairing,
                  placed.after,
                  from.keeps_unmatched,
                  from.kind == FromItem::Kind::exists};
  pairing.take_conditions(from);
  SelectBuilder select = pairing.plan(wanted);
  const auto is_filter = [&](const BoundExprPtr& term) {
    return std::ranges::count(filters, term);
  };
  NodeNotes& notes = builder.notes(select.node);
  notes.conditions_of_where = std::ranges::count_if(notes.conditions, is_filter);
  return select;
}

// The union of a left join and of the right rows that have no partner.
SelectBuilder plan_full_join(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted) {
  const BoundExprs read = find_distinct(wanted + from.on + filters, ExprKind::column);
  const auto plan_side = [&](const FromItem& side) {
    SelectBuilder select = plan_from_item(builder, stream, side, {}, read);
    select.project_needed({}, read);
    return JoinInput{select};
  };
  Pairing matched{plan_side(*from.left), plan_side(*from.right), from.on, {}, true};
  Pairing unmatched{matched.right, matched.left, from.on, {}, true, true};
  matched.take_conditions(from);
  unmatched.take_conditions(from);
  BoundExprs columns = find_distinct(wanted + filters, ExprKind::column);
  std::erase_if(columns, [&](const BoundExprPtr& column) { return !from.supplies(*column); });
  SelectBuilder first = matched.plan(columns);
  SelectBuilder second = unmatched.plan(columns);
  for (const std::size_t half : {first.node, second.node})
    builder.notes(half).is_half_of_full_join = true;
  first.project(columns);
  second.project(columns);

  SelectBuilder select{&builder,
                       stream,
                       0,
                       RowLayout(columns),
                       first.is_lookup,
                       false,
                       filters,
                       {},
                       first.lateness.merged(second.lateness)};
  for (const BoundExprPtr& column : columns) {
    select.timings.emplace_back(
        column,
        Timing::none("a FULL JOIN may leave it NULL; use coalesce of the left and right times"));
  }
  if (const TimeBound& bound = matched.bound; bound.left) {
    select.timings.emplace_back(
        make_coalesce({bound.left, bound.right}, from.location),
        first.timing_of(*bound.left).merged(second.timing_of(*bound.right)));
  }
  select.node = builder.add_node(
      {plan::Union(), {first.node, second.node}, builder.node(first.node).types, stream});
  builder.add_description(select.node, "full join: the union of these two");
  return select;
}

SelectBuilder plan_relation(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                            const BoundExprs& filters) {
  const Relation& relation = from.relation;
  SelectBuilder select{&builder,           stream, relation.node, RowLayout(from.columns),
                       relation.is_lookup, false,  filters,       {},
                       relation.lateness};
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    const RelationColumn& column = relation.columns[i];
    if (column.rank) limit_rank(builder, *column.rank, *from.columns[i], filters);
    if (column.type == Type::timestamp) select.timings.emplace_back(from.columns[i], column.timing);
  }
  return select;
}

}  // namespace

SelectBuilder plan_from_item(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted) {
  switch (from.kind) {
    case FromItem::Kind::relation:
      return plan_relation(builder, stream, from, filters);
    case FromItem::Kind::join:
    case FromItem::Kind::exists:
      return plan_join(builder, stream, from, filters, wanted);
    case FromItem::Kind::full_join:
      return plan_full_join(builder, stream, from, filters, wanted);
    case FromItem::Kind::asof_join:
      return plan_asof_join(builder, stream, from, filters, wanted);
    case FromItem::Kind::unnest:
      return plan_unnest(builder, stream, from, filters, wanted);
  }
  __builtin_unreachable();
}

}  // namespace hw::sql
