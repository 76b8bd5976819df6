#include <algorithm>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/over.hpp"
#include "runtime/syntax/advice.hpp"

namespace hw::sql {
namespace {

using Kind = OverClause::Kind;

// What an OVER is ordered by, followed by its keys.
std::span<const BoundExprPtr> exprs_of_over(const BoundExpr& function) {
  return std::span(function.children).last(function.over->order.size() + function.over->keys);
}

bool can_share_operator(const BoundExpr& a, const BoundExpr& b) {
  return *a.over == *b.over && (&a == &b || !a.over->skips_nulls) &&
         std::ranges::equal(exprs_of_over(a), exprs_of_over(b),
                            [](auto& x, auto& y) { return same_expr(*x, *y); });
}

plan::Rank::Function rank_function(const BoundExpr& call) {
  using enum plan::Rank::Function;
  return call.text == "rank" ? rank : call.text == "dense_rank" ? dense_rank : row_number;
}

// Plans one operator, for functions that have the same OVER. It takes its rows in order of the
// time column that ORDER BY starts with, or else a window at a time.
class OverPlanner {
 public:
  OverPlanner(SelectBuilder& select, BoundExprs functions)
      : select_(select),
        functions_(std::move(functions)),
        over_(*functions_[0]->over),
        directions_(over_.order),
        ttl_(over_.ttl) {
    const auto exprs = exprs_of_over(*functions_[0]);
    tie_breaks_.assign(exprs.begin(), exprs.begin() + std::ssize(directions_));
    keys_.assign(exprs.begin() + std::ssize(directions_), exprs.end());
    // The holistic aggregates come last.
    std::ranges::stable_partition(functions_, [](const BoundExprPtr& one) {
      return !one->function && !one->is_distinct &&
             (one->aggregate == nullptr || one->aggregate->holistic == nullptr);
    });
    is_by_window_ = tie_breaks_.empty() || directions_[0].descends ||
                    !select.timing_of(*tie_breaks_[0]).is_time();
    is_by_window_ ? order_by_window() : order_by_time();
  }

  void plan(const BoundExprs& wanted) {
    BoundExprs inputs = BoundExprs{time_} + keys_ + tie_breaks_;
    for (const BoundExprPtr& function : functions_)
      inputs = std::move(inputs) + function->arguments();
    const std::vector<std::size_t> indices = select_.project_needed(inputs, wanted);
    plan::Ordering order = ordering_of(timing_, indices, keys_.size(), directions_);
    order.waits_for_ties |= is_by_window_ || over_.is_range;
    const auto arguments = std::span(indices).subspan(1 + keys_.size() + tie_breaks_.size());

    std::vector<Type> types = select_.builder->node(select_.node).types;
    for (const BoundExprPtr& function : functions_) {
      select_.layout.append(function);
      types.push_back(stored_type(function->type));
    }
    plan::Operation operation = over_.kind == Kind::lag
                                    ? plan::Operation(make_lag(order, arguments))
                                : over_.kind == Kind::rank ? plan::Operation(make_rank(order))
                                                           : make_frame(order, arguments);
    select_.node =
        select_.builder->add_node({std::move(operation), {select_.node}, types, select_.stream});
    select_.builder->notes(select_.node).aggregates = functions_;
    describe_operator();
    select_.lateness = select_.lateness.after_waiting();
    select_.ranks.clear();
    if (over_.kind != Kind::rank) return;
    for (const BoundExprPtr& function : functions_)
      select_.ranks.emplace_back(function, RankSource{select_.node, rank_function(*function)});
    if (is_by_window_) select_.move_to_end_of(time_);
  }

 private:
  void order_by_time() {
    time_ = tie_breaks_[0];
    timing_ = select_.timing_of(*time_);
    tie_breaks_.erase(tie_breaks_.begin());
    directions_.erase(directions_.begin());
    // A key that is a time column is never seen again once its window is over.
    const BoundExprPtr window = select_.narrowest_time(keys_);
    if (window && !is_plain_lag())
      ttl_ = select_.timing_of(*window).spread() + timing_.spread() + 1;
  }

  void order_by_window() {
    const BoundExpr& function = *functions_[0];
    time_ = select_.narrowest_time(keys_);
    if (!time_) refuse_unbounded(function);
    if (over_.is_range && (over_.start || over_.end > 0)) {
      refuse(function.location,
             "a RANGE with a bound needs ORDER BY a time column, ascending; or write ROWS");
    }
    timing_ = select_.timing_of(*time_);
    std::erase_if(keys_, [&](const BoundExprPtr& key) {
      return same_expr(*key, *time_) ||
             (key->window_spec && key->window_spec == time_->window_spec);
    });
    ttl_ = 1;
  }

  [[noreturn]] void refuse_unbounded(const BoundExpr& function) const {
    if (!tie_breaks_.empty() && !directions_[0].descends &&
        (tie_breaks_[0]->type == Type::timestamp || over_.kind == Kind::lag)) {
      require_time(select_.timing_of(*tie_breaks_[0]), *tie_breaks_[0],
                   function.text + "'s ORDER BY");
    }
    refuse(function.location,
           "{} would be revised by later rows; add a window to its PARTITION BY, as in PARTITION "
           "BY window_end, or ORDER BY a time column, ascending. For a key's latest row at some "
           "time, write an ASOF JOIN, {}",
           function.text, kRunsInFlink);
  }

  // Stored checkpoints depend on how this form is planned.
  bool is_plain_lag() const {
    return over_.kind == Kind::lag && !is_by_window_ && over_.end == 1 && !over_.skips_nulls &&
           over_.order.size() == 1 && !over_.ttl;
  }

  plan::Lag make_lag(plan::Ordering order, std::span<const std::size_t> values) const {
    if (is_plain_lag()) {
      order.time.lag = timing_.lag();
      order.lead = std::max<Duration>(-timing_.low - 1, 0);
    }
    return {order,
            {values.begin(), values.end()},
            static_cast<std::uint32_t>(over_.end),
            over_.skips_nulls,
            ttl_};
  }

  plan::Rank make_rank(plan::Ordering order) const {
    order.moves_to_window_end = is_by_window_;
    if (is_by_window_) order.lead = -timing_.high;
    plan::Rank rank{.order = order, .period = ttl_};
    for (const BoundExprPtr& function : functions_) {
      rank.functions.push_back(rank_function(*function));
      rank.finds_peers |= function->text != "row_number";
    }
    return rank;
  }

  plan::Frame make_frame(const plan::Ordering& order,
                         std::span<const std::size_t> arguments) const {
    plan::Frame frame{order, over_.is_range, over_.start, over_.end};
    if (!over_.is_range || !over_.start) frame.ttl = ttl_;
    for (const BoundExprPtr& function : functions_) {
      const std::size_t count = function->arguments().size();
      frame.aggregates.push_back(make_aggregate(*function, arguments.first(count)));
      arguments = arguments.subspan(count);
    }
    return frame;
  }

  std::string describe_state() const {
    if (is_by_window_) return "";
    if (is_plain_lag()) return ", and each key's last row until the input closes";
    if (over_.is_range && over_.start) return ", and then for " + format_duration(*over_.start);
    const std::int64_t rows = over_.kind == Kind::lag ? over_.end : over_.start.value_or(0);
    const std::string kept = over_.kind == Kind::rank                    ? "count"
                             : over_.kind == Kind::frame && !over_.start ? "rows"
                             : rows == 1                                 ? "last row"
                                         : fmt::format("last {} rows", rows);
    return fmt::format(", and each key's {} {}", kept, describe_ttl(ttl_));
  }

  void describe_operator() const {
    const BoundExprs order = is_by_window_ ? tie_breaks_ : BoundExprs{time_} + tie_breaks_;
    select_.builder->add_description(
        select_.node,
        fmt::format("{}{}{}{}", describe(functions_), order.empty() ? "" : " by ", describe(order),
                    describe_keys(is_by_window_ ? BoundExprs{time_} + keys_ : keys_)));
    select_.builder->add_description(
        select_.node,
        fmt::format("  holds a row until {}{}{}",
                    is_by_window_ ? "its window is complete" : "the watermark passes it",
                    describe_delays(is_by_window_ ? 0 : timing_.lag(),
                                    select_.lateness.wait_for(select_.lateness)),
                    describe_state()));
  }

  SelectBuilder& select_;
  BoundExprs functions_;
  const OverClause& over_;
  BoundExprs keys_;
  BoundExprs tie_breaks_;
  std::vector<SortKey> directions_;  // of `tie_breaks_`
  std::optional<Duration> ttl_;
  bool is_by_window_ = false;
  BoundExprPtr time_;
  Timing timing_;
};

// The greatest `number` that passes the condition, if it sets one.
std::optional<std::int64_t> upper_limit(const BoundExpr& condition, const BoundExpr& number) {
  const bool is_equality = condition.is_call("=");
  if (!is_equality && !condition.is_call("<") && !condition.is_call("<=")) return std::nullopt;
  const std::size_t side = is_equality && condition.children[0]->is_value() ? 1 : 0;
  const BoundExpr& limit = *condition.children[1 - side];
  if (!same_expr(*condition.children[side], number) || !limit.is_value()) return std::nullopt;
  return std::max<std::int64_t>(limit.number, 0) - (condition.is_call("<") ? 1 : 0);
}

}  // namespace

void plan_window_functions(SelectBuilder& select, const BoundExprs& wanted) {
  BoundExprs waiting = find_distinct(wanted, ExprKind::window_function);
  // Ranks come last, so that a filter on one can drop rows early. Those that others read come
  // first.
  std::ranges::stable_partition(
      waiting, [](const BoundExprPtr& one) { return one->over->kind != Kind::rank; });
  BoundExprs read;
  for (const BoundExprPtr& function : waiting) read = std::move(read) + function->children;
  RowLayout in_order(find_distinct(read, ExprKind::window_function));
  for (const BoundExprPtr& function : waiting) in_order.find_or_append(function);

  for (waiting = in_order.exprs(); !waiting.empty();) {
    BoundExprs alike;
    BoundExprs others;
    for (const BoundExprPtr& function : waiting) {
      (can_share_operator(*function, *waiting.front()) ? alike : others).push_back(function);
    }
    OverPlanner(select, alike).plan(wanted);
    waiting = std::move(others);
  }
}

void limit_rank(PlanBuilder& builder, const RankSource& source, const BoundExpr& number,
                const BoundExprs& conditions) {
  for (const BoundExprPtr& condition : conditions) {
    const std::optional<std::int64_t> most = upper_limit(*condition, number);
    if (most)
      std::get<plan::Rank>(builder.node(source.node).operation).limit = {source.function, *most};
  }
}

}  // namespace hw::sql
