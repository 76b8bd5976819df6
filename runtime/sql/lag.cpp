#include "runtime/sql/lag.hpp"

#include <algorithm>

#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

struct Ordering {
  Nodes keys;
  Nodes order;
};

// A window may build on one that the WINDOW clause named before it.
Ordering resolve_window(const PgQuery__WindowDef& window, std::string_view base, Nodes named) {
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

bool same_ordering(const Term& a, const Term& b) {
  return std::equal(a.parts.begin() + 1, a.parts.end(), b.parts.begin() + 1, b.parts.end(),
                    [](const TermPtr& x, const TermPtr& y) { return same(*x, *y); });
}

// All of `lags` have the same time and keys.
void plan_lag(Flow& flow, const Terms& lags, const Terms& wanted) {
  const Terms& parts = lags.front()->parts;
  const TermPtr& time = parts[1];
  const Timing timing = flow.timing_of(*time);
  require_time(timing, *time, "lag's ORDER BY");
  const Terms keys(parts.begin() + 2, parts.end());
  Terms inputs = Terms{time} + keys;
  for (const TermPtr& lag : lags) inputs.push_back(lag->parts[0]);
  const std::vector<std::size_t> places = flow.narrow(inputs, wanted);
  const auto values = places.end() - std::ssize(lags);

  std::vector<Type> types = flow.draft->node(flow.node).types;
  for (const TermPtr& lag : lags) {
    flow.layout.append(lag);
    types.push_back(stored_type(lag->type));
  }
  plan::Lag lag{{places[0], timing.lag()},
                {places.begin() + 1, values},
                {values, places.end()},
                std::max<Duration>(-timing.low - 1, 0)};
  flow.node = flow.draft->add_node({std::move(lag), {flow.node}, types, flow.stream});
  flow.draft->note(flow.node,
                   fmt::format("{} by {}{}", describe(lags), describe(*time), per(keys)));
  flow.draft->note(flow.node,
                   fmt::format("  holds a row until the watermark passes it{}, and each key's last "
                               "row until the input closes",
                               plus_lag(timing.lag())));
}

}  // namespace

TermPtr bind_lag(const Binder& binder, const PgQuery__FuncCall& written, const Term& call) {
  const Place place = call.place;
  allow_only(written.base, {"funcname", "args", "over"}, place);
  expect_arguments(call, 1, 3);
  if (call.parts.size() > 1 &&
      !same(*call.parts[1], *make_constant(Type::bigint, {Type::bigint, 1}, 0))) {
    refuse(call.parts[1]->place, "lag looks back 1 row; for more, take lag of a subquery's lag");
  }
  Ordering ordering;
  if (const PgQuery__WindowDef* over = written.over) {
    ordering =
        resolve_window(*over, *over->name != '\0' ? over->name : over->refname, binder.windows);
  }
  if (ordering.order.size() != 1) {
    refuse(place,
           "lag is ordered by one time column; write lag(x) OVER (PARTITION BY key ORDER BY ts)");
  }
  const PgQuery__SortBy& order = *ordering.order[0]->sort_by;
  const TermPtr time = binder.bind(*order.node);
  const bool ascends = order.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_ASC;
  allow_only(order.base, {"node", ascends ? "sortby_dir" : ""}, time->place);
  const Terms spec = Terms{time} + binder.bind_all(ordering.keys);

  const auto previous = [&](const TermPtr& value) {
    Terms parts = Terms{value} + spec;
    for (TermPtr& part : parts) {
      forbid(Form::lag, part, "lag");
      part = settle(part);
    }
    return make_term(Form::lag, parts[0]->type, parts, place);
  };
  if (call.parts.size() < 3) return previous(call.parts[0]);
  // The default stands for a missing row, not for a NULL in it; and a row's time is never NULL.
  Terms values{previous(call.parts[0]), call.parts[2]};
  const Type type = unify(values, "lag");
  return make_term(Form::choice, type, {is_null(previous(time)), values[1], values[0]}, place);
}

void plan_lags(Flow& flow, const Terms& wanted) {
  Terms waiting = find_distinct(wanted, Form::lag);
  while (!waiting.empty()) {
    Terms alike;
    Terms others;
    for (const TermPtr& lag : waiting) {
      (same_ordering(*lag, *waiting.front()) ? alike : others).push_back(lag);
    }
    plan_lag(flow, alike, wanted);
    waiting = std::move(others);
  }
}

}  // namespace hw::sql
