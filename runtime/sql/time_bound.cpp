#include "runtime/sql/time_bound.hpp"

#include <algorithm>
#include <cstdlib>

namespace hw::sql {
namespace {

// Timestamp columns added and subtracted, and a constant.
struct Sum {
  Terms added;
  Terms subtracted;
  Duration offset = 0;

  bool add(const TermPtr& term, bool negated) {
    if (term->type == Type::timestamp && (term->form == Form::column || term->form == Form::edge)) {
      (negated ? subtracted : added).push_back(term);
      return true;
    }
    if (term->type == kInterval && term->is_value()) {
      if (term->number < -kLongestDuration || term->number > kLongestDuration) return false;
      offset += negated ? -term->number : term->number;
      return std::abs(offset) <= kLongestDuration;
    }
    return (term->is_call("+") || term->is_call("-")) && term->parts.size() == 2 &&
           add(term->parts[0], negated) && add(term->parts[1], negated != term->is_call("-"));
  }
};

std::optional<Duration> opposite(std::optional<Duration> limit) {
  return limit ? std::optional(-*limit) : std::nullopt;
}

// The bound that a condition sets between the flows, turned so that its left is `left`'s.
std::optional<TimeBound> bound_between(const Term& condition, const Flow& left, const Flow& right) {
  std::optional<TimeBound> bound = read_time_bound(condition);
  if (bound && !left.layout.covers(*bound->left)) {
    bound = {bound->right, bound->left, opposite(bound->high), opposite(bound->low)};
  }
  if (bound && left.layout.covers(*bound->left) && right.layout.covers(*bound->right)) return bound;
  return std::nullopt;
}

bool same_columns(const TimeBound& a, const TimeBound& b) {
  return same(*a.left, *b.left) && same(*a.right, *b.right);
}

// One for each pair of columns.
std::vector<TimeBound> gather_bounds(const Terms& conditions, const Flow& left, const Flow& right) {
  std::vector<TimeBound> bounds;
  for (const TermPtr& condition : conditions) {
    const std::optional<TimeBound> more = bound_between(*condition, left, right);
    if (!more) continue;
    const auto known = std::find_if(bounds.begin(), bounds.end(),
                                    [&](const TimeBound& one) { return same_columns(one, *more); });
    if (known == bounds.end()) {
      bounds.push_back(*more);
      continue;
    }
    if (more->low) known->low = std::max(*more->low, known->low.value_or(*more->low));
    if (more->high) known->high = std::min(*more->high, known->high.value_or(*more->high));
  }
  return bounds;
}

// A bound that is open at one end may be closed by one between other time columns of the same rows,
// as in `e.ts >= w.window_start AND e.ts < w.window_end`.
void close_open_ends(std::vector<TimeBound>& bounds, const Flow& left, const Flow& right) {
  // The most by which `later` can exceed `earlier` in one row.
  const auto most_apart = [](const Flow& flow, const Term& later,
                             const Term& earlier) -> std::optional<Duration> {
    if (same(later, earlier)) return 0;
    const Timing first = flow.timing_of(earlier);
    const Timing second = flow.timing_of(later);
    if (!first.is_time() || !second.is_time()) return std::nullopt;
    return first.high - second.low;
  };
  const std::vector<TimeBound> written = bounds;
  for (TimeBound& open : bounds) {
    for (const TimeBound& other : written) {
      if (!open.high && other.high) {
        const auto ours = most_apart(left, *other.left, *open.left);
        const auto theirs = most_apart(right, *open.right, *other.right);
        if (ours && theirs) open.high = *other.high + *ours + *theirs;
      } else if (!open.low && other.low) {
        const auto ours = most_apart(left, *open.left, *other.left);
        const auto theirs = most_apart(right, *other.right, *open.right);
        if (ours && theirs) open.low = *other.low - *ours - *theirs;
      }
    }
  }
}

[[noreturn]] void refuse_unbounded(const std::vector<TimeBound>& bounds, const Flow& left,
                                   const Flow& right, Place place) {
  for (const TimeBound& bound : bounds) {
    for (const auto& [flow, column] : {std::pair(&left, bound.left), {&right, bound.right}}) {
      if (column->form == Form::edge && column->windowing->tumbling() == nullptr) {
        refuse(column->place,
               "a HOP or SESSION has no {} until its rows are grouped; group each "
               "side in a view, and join the views",
               column->text);
      }
      require_time(flow->timing_of(*column), *column, "a join's time bound");
    }
  }
  refuse(place,
         "this join {}, so it would keep every row for ever; add AND b.ts BETWEEN a.ts - INTERVAL "
         "'1 minute' AND a.ts to its ON, or join a lookup table",
         bounds.empty() ? "has no time bound" : "has a time bound on one side only");
}

}  // namespace

std::optional<TimeBound> read_time_bound(const Term& condition) {
  if (!condition.is_call("=") && !condition.is_call("<") && !condition.is_call("<=")) {
    return std::nullopt;
  }
  Sum sum;
  if (!sum.add(condition.parts[0], false) || !sum.add(condition.parts[1], true) ||
      sum.added.size() != 1 || sum.subtracted.size() != 1) {
    return std::nullopt;
  }
  TimeBound bound{sum.subtracted[0], sum.added[0]};
  bound.high = -sum.offset - (condition.is_call("<") ? 1 : 0);
  if (condition.is_call("=")) bound.low = bound.high;
  return bound;
}

TimeBound take_time_bound(Terms& conditions, const Flow& left, const Flow& right, Place place) {
  std::vector<TimeBound> bounds = gather_bounds(conditions, left, right);
  if (std::none_of(bounds.begin(), bounds.end(), [](auto& one) { return one.low && one.high; })) {
    close_open_ends(bounds, left, right);
  }
  const TimeBound* best = nullptr;
  std::pair<Duration, Duration> least;  // width, then lag
  for (const TimeBound& bound : bounds) {
    const Timing ours = left.timing_of(*bound.left);
    const Timing theirs = right.timing_of(*bound.right);
    if (!bound.low || !bound.high || !ours.is_time() || !theirs.is_time()) continue;
    const std::pair cost(*bound.high - *bound.low, ours.lag() + theirs.lag());
    if (best == nullptr || cost < least) {
      best = &bound;
      least = cost;
    }
  }
  if (best == nullptr) refuse_unbounded(bounds, left, right, place);
  if (*best->low > *best->high) {
    refuse(best->right->place, "no two rows can meet this time bound; put its earlier end first");
  }
  std::erase_if(conditions, [&](const TermPtr& condition) {
    const std::optional<TimeBound> bound = bound_between(*condition, left, right);
    return bound && same_columns(*bound, *best);
  });
  return *best;
}

std::vector<std::pair<TermPtr, Timing>> timings_after(const TimeBound& bound, const Flow& left,
                                                      const Flow& right, bool keeps_unmatched) {
  std::vector<std::pair<TermPtr, Timing>> timings;
  // `rival` is the other candidate for the row's time, less the side's bound column.
  const auto add_side = [&](const Flow& side, const TermPtr& column, const Timing& rival) {
    const Timing own = side.timing_of(*column);
    const Timing later{std::max(own.low, rival.low), std::max(own.high, rival.high)};
    timings.emplace_back(column, rival.is_time() ? later : rival);
    for (const auto& [term, timing] : side.timings) {
      if (same(*term, *column)) continue;
      timings.emplace_back(term, rival.is_time()
                                     ? timing.plus(std::max<Duration>(rival.low - own.high, 0),
                                                   std::max<Duration>(rival.high - own.low, 0))
                                     : rival);
    }
  };
  const Timing partner = right.timing_of(*bound.right).plus(*bound.low, *bound.high);
  add_side(left, bound.left,
           keeps_unmatched ? partner.merged({*bound.high, *bound.high}) : partner);
  add_side(right, bound.right,
           keeps_unmatched ? Timing::none("a LEFT JOIN may leave it NULL; use the left side's time")
                           : left.timing_of(*bound.left).plus(-*bound.high, -*bound.low));
  return timings;
}

}  // namespace hw::sql
