#include "runtime/sql/lag.hpp"

#include <algorithm>

#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// The PARTITION BY and ORDER BY of an OVER clause.
struct Ordering {
  ParseNodes keys;
  ParseNodes order;
};

// Resolves an OVER clause, which may extend the named window `base`.
Ordering resolve_window(const PgQuery__WindowDef& window, std::string_view base, ParseNodes named) {
  allow_only(window.base, {"name", "refname", "partition_clause", "order_clause"}, window.location);
  if ((window.frame_options & 1) != 0) {  // FRAMEOPTION_NONDEFAULT
    refuse(window.location, "lag takes no frame; remove ROWS, RANGE or GROUPS");
  }
  const Ordering own{{window.partition_clause, window.n_partition_clause},
                     {window.order_clause, window.n_order_clause}};
  if (base.empty()) return own;
  for (std::size_t i = 0; i < named.size(); ++i) {
    const PgQuery__WindowDef& other = *named[i]->window_def;
    if (other.name != base) continue;
    const Ordering inherited = resolve_window(other, other.refname, named.first(i));
    if (!own.keys.empty() || (!own.order.empty() && !inherited.order.empty())) {
      refuse(window.location, "this would override part of {}; write the window in full", base);
    }
    return {inherited.keys, own.order.empty() ? inherited.order : own.order};
  }
  refuse(window.location, "there is no window {0}; add WINDOW {0} AS (ORDER BY ...)", base);
}

bool same_ordering(const BoundExpr& a, const BoundExpr& b) {
  return std::equal(a.children.begin() + 1, a.children.end(), b.children.begin() + 1,
                    b.children.end(),
                    [](const BoundExprPtr& x, const BoundExprPtr& y) { return same_expr(*x, *y); });
}

// Adds one operator for `lags`, which all have the same ORDER BY and PARTITION BY.
void plan_lag(SelectBuilder& select, const BoundExprs& lags, const BoundExprs& wanted) {
  const BoundExprs& children = lags.front()->children;
  const BoundExprPtr& time = children[1];
  const Timing timing = select.timing_of(*time);
  require_time(timing, *time, "lag's ORDER BY");
  const BoundExprs keys(children.begin() + 2, children.end());
  BoundExprs inputs = BoundExprs{time} + keys;
  for (const BoundExprPtr& lag : lags) inputs.push_back(lag->children[0]);
  const std::vector<std::size_t> indices = select.project_needed(inputs, wanted);
  const auto values = indices.end() - std::ssize(lags);

  std::vector<Type> types = select.builder->node(select.node).types;
  for (const BoundExprPtr& lag : lags) {
    select.layout.append(lag);
    types.push_back(stored_type(lag->type));
  }
  plan::Lag lag{{indices[0], timing.lag()},
                {indices.begin() + 1, values},
                {values, indices.end()},
                std::max<Duration>(-timing.low - 1, 0)};
  select.node = select.builder->add_node({std::move(lag), {select.node}, types, select.stream});
  select.builder->add_description(
      select.node, fmt::format("{} by {}{}", describe(lags), describe(*time), describe_keys(keys)));
  select.builder->add_description(
      select.node,
      fmt::format("  holds a row until the watermark passes it{}, and each key's last "
                  "row until the input closes",
                  describe_delays(timing.lag(), select.lateness.wait_for(select.lateness))));
  select.lateness = select.lateness.after_waiting();
}

}  // namespace

BoundExprPtr bind_lag(const Binder& binder, const PgQuery__FuncCall& written,
                      const BoundExpr& call) {
  const SqlLocation location = call.location;
  allow_only(written.base, {"funcname", "args", "over"}, location);
  expect_arguments(call, 1, 3);
  if (call.children.size() > 1 &&
      !same_expr(*call.children[1], *make_constant(Type::bigint, {Type::bigint, 1}, 0))) {
    refuse(call.children[1]->location,
           "lag looks back 1 row; for more, take lag of a subquery's lag");
  }
  Ordering ordering;
  if (const PgQuery__WindowDef* over = written.over) {
    ordering =
        resolve_window(*over, *over->name != '\0' ? over->name : over->refname, binder.windows);
  }
  if (ordering.order.size() != 1) {
    refuse(location,
           "lag is ordered by one time column; write lag(x) OVER (PARTITION BY key ORDER BY ts)");
  }
  const PgQuery__SortBy& order = *ordering.order[0]->sort_by;
  const BoundExprPtr time = binder.bind(*order.node);
  const bool ascends = order.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_ASC;
  allow_only(order.base, {"node", ascends ? "sortby_dir" : ""}, time->location);
  const BoundExprs spec = BoundExprs{time} + binder.bind_all(ordering.keys);

  const auto previous = [&](const BoundExprPtr& value) {
    BoundExprs children = BoundExprs{value} + spec;
    for (BoundExprPtr& part : children) {
      forbid_kind(ExprKind::lag, part, "lag");
      part = default_to_text(part);
    }
    return make_expr(ExprKind::lag, children[0]->type, children, location);
  };
  if (call.children.size() < 3) return previous(call.children[0]);
  // The default replaces a missing previous row, but not a NULL in that row. Times are never NULL,
  // so lag(time) tells the two apart.
  BoundExprs values{previous(call.children[0]), call.children[2]};
  const Type type = unify(values, "lag");
  return make_expr(ExprKind::case_when, type, {is_null(previous(time)), values[1], values[0]},
                   location);
}

void plan_lags(SelectBuilder& select, const BoundExprs& wanted) {
  BoundExprs waiting = find_distinct(wanted, ExprKind::lag);
  while (!waiting.empty()) {
    BoundExprs alike;
    BoundExprs others;
    for (const BoundExprPtr& lag : waiting) {
      (same_ordering(*lag, *waiting.front()) ? alike : others).push_back(lag);
    }
    plan_lag(select, alike, wanted);
    waiting = std::move(others);
  }
}

}  // namespace hw::sql
