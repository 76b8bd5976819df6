#include "runtime/sql/time_bound.hpp"

#include <algorithm>
#include <cstdlib>

namespace hw::sql {
namespace {

// A sum of timestamp columns and constant intervals, flattened. `add` is false for any other
// expression.
struct TimeSum {
  BoundExprs added;
  BoundExprs subtracted;
  Duration offset = 0;

  bool add(const BoundExprPtr& expr, bool negated) {
    if (expr->type == Type::timestamp &&
        (expr->kind == ExprKind::column || expr->kind == ExprKind::window_column)) {
      (negated ? subtracted : added).push_back(expr);
      return true;
    }
    if (expr->type == kInterval && expr->is_value()) {
      if (expr->number < -kLongestDuration || expr->number > kLongestDuration) return false;
      offset += negated ? -expr->number : expr->number;
      return std::abs(offset) <= kLongestDuration;
    }
    return (expr->is_call("+") || expr->is_call("-")) && expr->children.size() == 2 &&
           add(expr->children[0], negated) && add(expr->children[1], negated != expr->is_call("-"));
  }
};

std::optional<Duration> opposite(std::optional<Duration> limit) {
  return limit ? std::optional(-*limit) : std::nullopt;
}

// The bound that a condition sets between the two inputs, oriented so that its left column belongs
// to `left`.
std::optional<TimeBound> bound_between(const BoundExpr& condition, const SelectBuilder& left,
                                       const SelectBuilder& right) {
  std::optional<TimeBound> bound = read_time_bound(condition);
  if (bound && !left.layout.covers(*bound->left)) {
    bound = {bound->right, bound->left, opposite(bound->high), opposite(bound->low)};
  }
  if (bound && left.layout.covers(*bound->left) && right.layout.covers(*bound->right)) return bound;
  return std::nullopt;
}

bool same_columns(const TimeBound& a, const TimeBound& b) {
  return same_expr(*a.left, *b.left) && same_expr(*a.right, *b.right);
}

// A bound that is open at one end may be closed by one between other time columns of the same rows,
// as in `e.ts >= w.window_start AND e.ts < w.window_end`.
void close_open_ends(std::vector<TimeBound>& bounds, const SelectBuilder& left,
                     const SelectBuilder& right) {
  // The most by which `later` can exceed `earlier` in one row.
  const auto most_apart = [](const SelectBuilder& select, const BoundExpr& later,
                             const BoundExpr& earlier) -> std::optional<Duration> {
    if (same_expr(later, earlier)) return 0;
    const Timing first = select.timing_of(earlier);
    const Timing second = select.timing_of(later);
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

// Null unless one is closed at both ends, and between time columns.
const TimeBound* find_narrowest(const std::vector<TimeBound>& bounds, const SelectBuilder& left,
                                const SelectBuilder& right) {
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
  return best;
}

[[noreturn]] void refuse_unbounded(const std::vector<TimeBound>& bounds, const SelectBuilder& left,
                                   const SelectBuilder& right, SqlLocation location) {
  for (const TimeBound& bound : bounds) {
    for (const auto& [select, column] : {std::pair(&left, bound.left), {&right, bound.right}}) {
      if (column->kind == ExprKind::window_column && column->window_spec->tumbling() == nullptr) {
        refuse(column->location,
               "a HOP or SESSION has no {} until its rows are grouped; group each "
               "side in a view, and join the views",
               column->text);
      }
      require_time(select->timing_of(*column), *column, "a join's time bound");
    }
  }
  refuse(location,
         "this join {}, so it would keep every row for ever; add AND b.ts BETWEEN a.ts - INTERVAL "
         "'1 minute' AND a.ts to its ON, write ASOF JOIN for the latest row at a time, SET "
         "state_ttl = '1 day' (in Flink's dialect, 'table.exec.state.ttl'), or join a lookup table",
         bounds.empty() ? "has no time bound" : "has a time bound on one side only");
}

}  // namespace

std::optional<TimeBound> read_time_bound(const BoundExpr& condition) {
  if (!condition.is_call("=") && !condition.is_call("<") && !condition.is_call("<=")) {
    return std::nullopt;
  }
  TimeSum sum;
  if (!sum.add(condition.children[0], false) || !sum.add(condition.children[1], true) ||
      sum.added.size() != 1 || sum.subtracted.size() != 1) {
    return std::nullopt;
  }
  TimeBound bound{sum.subtracted[0], sum.added[0]};
  bound.high = -sum.offset - (condition.is_call("<") ? 1 : 0);
  if (condition.is_call("=")) bound.low = bound.high;
  return bound;
}

std::vector<TimeBound> gather_bounds(const BoundExprs& conditions, const SelectBuilder& left,
                                     const SelectBuilder& right) {
  std::vector<TimeBound> bounds;
  for (const BoundExprPtr& condition : conditions) {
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

void erase_bound(BoundExprs& conditions, const TimeBound& bound, const SelectBuilder& left,
                 const SelectBuilder& right) {
  std::erase_if(conditions, [&](const BoundExprPtr& condition) {
    const std::optional<TimeBound> own = bound_between(*condition, left, right);
    return own && same_columns(*own, bound);
  });
}

TimeBound take_time_bound(BoundExprs& conditions, const SelectBuilder& left,
                          const SelectBuilder& right, std::optional<Duration> ttl,
                          SqlLocation location) {
  std::vector<TimeBound> bounds = gather_bounds(conditions, left, right);
  if (std::none_of(bounds.begin(), bounds.end(), [](auto& one) { return one.low && one.high; })) {
    close_open_ends(bounds, left, right);
  }
  const TimeBound* best = find_narrowest(bounds, left, right);
  if (best == nullptr && ttl) {
    // An end that was written is kept, so that no more rows are held than can pair.
    std::erase_if(bounds, [&](const TimeBound& one) {
      return !same_expr(*one.left, *left.row_time()) || !same_expr(*one.right, *right.row_time());
    });
    bounds.resize(1, {left.row_time(), right.row_time()});
    bounds[0].low = std::max(bounds[0].low.value_or(-*ttl), -*ttl);
    bounds[0].high = std::min(bounds[0].high.value_or(*ttl), *ttl);
    best = bounds.data();
  }
  if (best == nullptr) refuse_unbounded(bounds, left, right, location);
  if (*best->low > *best->high) {
    refuse(best->right->location,
           "no two rows can meet this time bound; put its earlier end first");
  }
  erase_bound(conditions, *best, left, right);
  return *best;
}

Timings timings_after(const TimeBound& bound, const SelectBuilder& left, const SelectBuilder& right,
                      bool keeps_unmatched) {
  Timings timings;
  // A joined row's time is the later of this side's time and another. `other_time` is the timing of
  // `column` against that other.
  const auto add_side = [&](const SelectBuilder& side, const BoundExprPtr& column,
                            const Timing& other_time) {
    const Timing own = side.timing_of(*column);
    const Timing later{std::max(own.low, other_time.low), std::max(own.high, other_time.high)};
    timings.emplace_back(column, other_time.is_time() ? later : other_time);
    for (const auto& [expr, timing] : side.timings) {
      if (same_expr(*expr, *column)) continue;
      timings.emplace_back(expr, other_time.is_time()
                                     ? timing.plus(std::max<Duration>(other_time.low - own.high, 0),
                                                   std::max<Duration>(other_time.high - own.low, 0))
                                     : other_time);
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
