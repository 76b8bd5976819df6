#include <algorithm>

#include "runtime/sql/source.hpp"
#include "runtime/sql/time_bound.hpp"

namespace hw::sql {
namespace {

// Whether a join inside `source` may need `condition` as its time bound.
bool is_bound_within(const Source& source, const Term& condition) {
  if (!source.left) return false;
  if (source.left->owns(condition)) return is_bound_within(*source.left, condition);
  if (source.right->owns(condition)) return is_bound_within(*source.right, condition);
  return read_time_bound(condition).has_value();
}

// Below a join a condition meets rows that find no partner, so it must be one that cannot fail.
bool can_move_into(const Source& side, const Term& condition) {
  return side.owns(condition) && (!condition.can_fail || is_bound_within(side, condition));
}

// Where each condition on a join is tested.
struct Placement {
  Terms left;
  Terms right;
  Terms pairing;
  Terms after;
};

Placement place_conditions(const Source& join, const Terms& filters) {
  const bool is_inner = !join.keeps_unmatched;
  Placement placed;
  for (const TermPtr& condition : join.on) {
    (is_inner && can_move_into(*join.left, *condition) ? placed.left
     : can_move_into(*join.right, *condition)          ? placed.right
                                                       : placed.pairing)
        .push_back(condition);
  }
  for (const TermPtr& filter : filters) {
    (can_move_into(*join.left, *filter)    ? placed.left
     : !is_inner                           ? placed.after
     : can_move_into(*join.right, *filter) ? placed.right
                                           : placed.pairing)
        .push_back(filter);
  }
  return placed;
}

struct Side {
  Flow flow;
  Terms keys{};
};

// Removes the equalities between the sides, which become their keys.
void take_keys(Terms& conditions, Side& left, Side& right) {
  const auto reads = [](const Side& side, const TermPtr& term) {
    return term->has(Form::column) && side.flow.layout.covers(*term);
  };
  Terms rest;
  for (const TermPtr& condition : conditions) {
    // An earlier condition may be there to keep this one from failing.
    if (condition->is_call("=") && (!condition->can_fail || rest.empty())) {
      const std::size_t ours = reads(left, condition->parts[0]) ? 0 : 1;
      if (reads(left, condition->parts[ours]) && reads(right, condition->parts[1 - ours])) {
        left.keys.push_back(condition->parts[ours]);
        right.keys.push_back(condition->parts[1 - ours]);
        continue;
      }
    }
    rest.push_back(condition);
  }
  conditions = std::move(rest);
}

// Cuts a side down to its keys, its time if it has one, and the columns wanted later.
plan::TimeColumn prepare(Side& side, const TermPtr& time, const Terms& wanted,
                         std::vector<std::size_t>& keys) {
  keys = side.flow.narrow(time ? side.keys + Terms{time} : side.keys, wanted);
  if (!time) return {};
  const std::size_t index = keys.back();
  keys.pop_back();
  return {index, side.flow.timing_of(*time).lag()};
}

std::string describe_offset(Duration offset) {
  if ((offset - 1) % kMillisecond == 0) return "just over " + format_duration(offset - 1);
  if ((offset + 1) % kMillisecond == 0) return "just under " + format_duration(offset + 1);
  return format_duration(offset);
}

void describe_join(Draft& draft, std::size_t node, const Side& left, const Side& right,
                   const TimeBound& bound, const Terms& pairing) {
  const auto& join = std::get<plan::Join>(draft.node(node).operation);
  std::string line = join.keeps_unmatched ? "left join" : "join";
  if (!left.keys.empty()) {
    line += fmt::format(" on ({}) = ({})", describe(left.keys), describe(right.keys));
  }
  if (!pairing.empty()) line += " where " + describe(pairing, " AND ");
  draft.note(node, line);
  if (!join.bound) return draft.note(node, "  holds the lookup rows until the input closes");
  draft.note(node, fmt::format("  right {} minus left {} is from {} to {}", describe(*bound.right),
                               describe(*bound.left), describe_offset(*bound.low),
                               describe_offset(*bound.high)));
  const auto holds = [&](std::string_view side, Duration reach, const plan::TimeColumn& other) {
    draft.note(node,
               fmt::format("  holds a {} row for {}{}", side,
                           describe_offset(std::max<Duration>(reach, 0)), plus_lag(other.lag)));
  };
  holds("left", *bound.high, join.bound->right);
  holds("right", -*bound.low, join.bound->left);
}

Flow plan_join(Draft& draft, std::uint32_t stream, const Source& source, const Terms& filters,
               const Terms& wanted) {
  Placement placed = place_conditions(source, filters);
  const Terms read = find_distinct(wanted + placed.pairing + placed.after, Form::column);
  Side left{plan_source(draft, stream, *source.left, placed.left, read)};
  Side right{plan_source(draft, stream, *source.right, placed.right, read)};
  if (left.flow.is_lookup && !right.flow.is_lookup) {
    if (source.keeps_unmatched) {
      refuse(source.place,
             "a lookup table's row is never known to be unmatched by a stream; put the stream on "
             "the left, or write JOIN");
    }
    std::swap(left, right);
  }
  const TimeBound bound =
      right.flow.is_lookup ? TimeBound()
                           : take_time_bound(placed.pairing, left.flow, right.flow, source.place);
  take_keys(placed.pairing, left, right);

  plan::Join join{.keeps_unmatched = source.keeps_unmatched};
  const Terms carried = wanted + placed.pairing + placed.after;
  const plan::TimeColumn left_time = prepare(left, bound.left, carried, join.left_keys);
  const plan::TimeColumn right_time = prepare(right, bound.right, carried, join.right_keys);
  Flow flow{&draft, stream, 0, {}, left.flow.is_lookup, true, placed.after};
  if (bound.left) {
    join.bound = {left_time, right_time, *bound.low, *bound.high};
    flow.timings = timings_after(bound, left.flow, right.flow, source.keeps_unmatched);
  } else {
    flow.timings = left.flow.timings;
  }
  // A computed key is not offered again: for an unmatched row, it would be NULL whatever it says.
  for (const TermPtr& term : left.flow.layout.terms() + right.flow.layout.terms()) {
    flow.layout.append(term->form == Form::column ? term : nullptr);
  }
  join.condition = draft.compiler().compile_all_of(placed.pairing, flow.layout);
  flow.node = draft.add_node({std::move(join), {left.flow.node, right.flow.node}, {}, stream});
  describe_join(draft, flow.node, left, right, bound, placed.pairing);
  return flow;
}

}  // namespace

Flow plan_source(Draft& draft, std::uint32_t stream, const Source& source, const Terms& filters,
                 const Terms& wanted) {
  if (source.left) return plan_join(draft, stream, source, filters, wanted);
  const Relation& relation = source.relation;
  Flow flow{&draft, stream, relation.node, Layout(source.columns), relation.is_lookup,
            false,  filters};
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    if (relation.columns[i].type != Type::timestamp) continue;
    flow.timings.emplace_back(source.columns[i], relation.columns[i].timing);
  }
  return flow;
}

}  // namespace hw::sql
