#include "runtime/sql/over.hpp"

#include <algorithm>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = OverClause::Kind;

// Fills in what `window` takes from the named window that it extends.
tree::Window resolve_window(tree::Window window, std::span<const tree::Window* const> named) {
  const std::string& base = window.base.text;
  if (base.empty()) return window;
  for (std::size_t i = 0; i < named.size(); ++i) {
    if (named[i]->name.text != base) continue;
    const tree::Window inherited = resolve_window(*named[i], named.first(i));
    if (!window.partition.empty() || (!window.order.empty() && !inherited.order.empty()) ||
        (window.frame != nullptr && inherited.frame != nullptr)) {
      refuse(window.location, "this would override part of {}; write the window in full", base);
    }
    window.partition = inherited.partition;
    if (window.order.empty()) window.order = inherited.order;
    if (window.frame == nullptr) window.frame = inherited.frame;
    return window;
  }
  refuse(window.location, "there is no window {0}; add WINDOW {0} AS (ORDER BY ...)", base);
}

// An OVER, and the expressions that it adds to a call's children.
struct BoundOver {
  BoundOver(const Binder& binder, const tree::Window& window, Kind kind)
      : clause{.kind = kind,
               .keys = window.partition.size(),
               .ttl = binder.catalog.settings.state_ttl} {
    for (const tree::SortItem& item : window.order) {
      clause.order.push_back(sort_key_of(item, 0, binder.catalog.settings.dialect));
      exprs.push_back(binder.bind(*item.expr));
    }
    exprs = exprs + binder.bind_all(window.partition);
    for (BoundExprPtr& expr : exprs) {
      forbid_kind(ExprKind::window_function, expr, "OVER");
      expr = default_to_text(expr);
    }
    if (!exprs.empty()) return;
    refuse(window.location,
           "an empty OVER takes in all rows, and a stream has no end; write OVER (ORDER BY ts), or "
           "OVER (PARTITION BY window_end)");
  }

  BoundExprPtr apply(BoundExpr call) const {
    call.kind = ExprKind::window_function;
    call.children = call.children + exprs;
    call.over = std::make_shared<const OverClause>(clause);
    return make_expr(std::move(call));
  }

  OverClause clause;
  BoundExprs exprs;
};

std::int64_t bind_count(const BoundExprPtr& count, std::string_view what) {
  if (count->type == Type::bigint && count->is_value() && count->number >= 0 &&
      count->number <= kMaxLookback) {
    return count->number;
  }
  refuse(count->location, "{} is a number of rows, from 0 to {}", what, kMaxLookback);
}

BoundExprPtr bind_lag(const FunctionCall& call, const tree::Window& window) {
  const SqlLocation location = call.location();
  const BoundExprs arguments = call.arguments(1, 3);
  if (window.order.empty()) {
    refuse(location, "lag needs an order; write lag(x) OVER (PARTITION BY key ORDER BY ts)");
  }
  BoundOver over(call.binder, window, Kind::lag);
  over.clause.end = arguments.size() > 1 ? bind_count(arguments[1], "lag's offset") : 1;
  over.clause.skips_nulls = call.written.call->ignores_nulls.value_or(false);
  forbid_kind(ExprKind::window_function, arguments[0], "lag");
  if (over.clause.end == 0) return arguments[0];
  const auto previous = [&](const BoundExprPtr& value) {
    return over.apply(
        {.type = value->type, .location = location, .children = {value}, .text = "lag"});
  };
  BoundExprPtr value = previous(default_to_text(arguments[0]));
  if (arguments.size() < 3) return value;
  if (over.clause.skips_nulls) return make_coalesce({value, arguments[2]}, location);
  // The default replaces a missing row, but not a NULL in that row. The lag of something that is
  // never NULL tells the two apart.
  const auto is_timestamp = [](const BoundExprPtr& one) { return one->type == Type::timestamp; };
  const bool is_by_time =
      std::ranges::none_of(std::span(over.exprs).last(over.clause.keys), is_timestamp) ||
      !over.exprs[0]->facts.range.may_be_null;
  BoundExprs values{value, arguments[2]};
  unify(values, "lag");
  return make_case({is_null(previous(is_by_time ? over.exprs[0] : make_boolean(true, location))),
                    values[1], values[0]},
                   "lag", location);
}

// How far before the current row a bound lies. Absent for UNBOUNDED PRECEDING.
std::optional<std::int64_t> bind_bound(const Binder& binder, const tree::FrameBound& bound,
                                       bool is_range) {
  if (bound.direction.text == "following") {
    refuse(bound.direction.location,
           "a frame cannot take FOLLOWING rows, which may never come; end it at CURRENT ROW, or "
           "aggregate a window");
  }
  if (bound.direction.text == "row") return 0;
  if (bound.offset == nullptr) return std::nullopt;
  const BoundExprPtr offset = binder.bind(*bound.offset);
  if (!is_range) return bind_count(offset, "a bound of ROWS");
  const bool is_length = offset->is_untyped || offset->type == kInterval;
  const Duration length = is_length ? cast(offset, kInterval, offset->location)->number : -1;
  if (length >= 0 && length <= kLongestDuration) return length;
  refuse(offset->location,
         "a bound of RANGE is a fixed length of time, such as INTERVAL '10 minutes'");
}

void bind_frame(const Binder& binder, const tree::Frame* frame, OverClause& clause) {
  clause.is_range = frame == nullptr || frame->unit.text == "range";
  if (frame == nullptr) return;
  const SqlLocation location = frame->unit.location;
  if (frame->unit.text == "groups")
    refuse(location, "GROUPS is not supported; write ROWS or RANGE");
  clause.start = bind_bound(binder, frame->start, clause.is_range);
  const auto end = frame->end ? bind_bound(binder, *frame->end, clause.is_range) : 0;
  if (!end || *end > clause.start.value_or(*end))
    refuse(location, "this frame ends before it starts; swap its bounds");
  clause.end = *end;
}

// Of an aggregate with DISTINCT and no start: a filter that passes each value's first row.
BoundExpr without_repeats(BoundExpr made, const BoundOver& over) {
  BoundOver by_value = over;
  by_value.clause = {.kind = Kind::rank,
                     .order = over.clause.order,
                     .keys = over.clause.keys + made.children.size()};
  by_value.exprs = over.exprs + made.children;
  const SqlLocation location = made.location;
  const BoundExprPtr place =
      by_value.apply({.type = Type::bigint, .location = location, .text = "row_number"});
  BoundExprs tests{call("=", {place, make_integer(1, location)}, location)};
  if (made.is_filtered) {
    tests.push_back(made.children.back());
    made.children.pop_back();
  }
  made.children.push_back(make_expr(ExprKind::all_of, Type::boolean, tests, location));
  made.is_filtered = true;
  made.is_distinct = false;
  return made;
}

BoundExprPtr bind_frame_aggregate(const FunctionCall& call, const tree::Window& window) {
  BoundOver over(call.binder, window, Kind::frame);
  bind_frame(call.binder, window.frame, over.clause);
  const SqlLocation location = call.location();
  const bool respects_nulls = !call.written.call->ignores_nulls.value_or(
      call.binder.is_flink() || !is_among(call.name(), "first_value last_value"));
  return bind_aggregate(call, [&](BoundExpr made) {
    for (const BoundExprPtr& part : made.children)
      forbid_kind(ExprKind::window_function, part, "an aggregate");
    if (!over.clause.start && made.is_distinct && !over.clause.ttl)
      made = without_repeats(std::move(made), over);
    if (!over.clause.start &&
        (made.function || made.is_distinct || made.aggregate->holistic != nullptr)) {
      refuse(location,
             "{} would read all earlier rows again for each row; give its frame a start, as in "
             "ROWS 99 PRECEDING, or GROUP BY a window",
             call.name());
    }
    if (!respects_nulls) return over.apply(std::move(made));
    if (!is_among(made.text, "first last first_value last_value"))
      refuse(location, "{} always skips NULLs; remove RESPECT NULLS", call.name());
    // Aggregates skip NULLs, so a second one finds out whether the row at that end has one.
    BoundExpr lacks_value = made;
    lacks_value.type = Type::boolean;
    lacks_value.children[0] = is_null(made.children[0]);
    return make_case({over.apply(lacks_value), make_null(location), over.apply(made)}, call.name(),
                     location);
  });
}

}  // namespace

bool needs_over(std::string_view name) {
  return is_among(name,
                  "lag lead row_number rank dense_rank ntile percent_rank cume_dist nth_value");
}

BoundExprPtr bind_over(const FunctionCall& call) {
  const tree::Call& details = *call.written.call;
  const SqlLocation location = call.location();
  const std::string& name = call.name();
  const bool aggregates = is_aggregate(call);
  if (!aggregates && name == "lead") {
    refuse(location,
           "lead reads a row that may never come; use lag, from the later row, or a LEFT JOIN with "
           "a time bound");
  }
  if (!aggregates && !is_among(name, "lag row_number rank dense_rank")) {
    refuse(location, "{} {}; OVER is for aggregates, lag, row_number, rank and dense_rank", name,
           needs_over(name) ? "is not supported" : "takes no OVER");
  }
  if (details.over == nullptr) {
    refuse(location, "{0} needs an order; write {0}({1}) OVER (PARTITION BY key ORDER BY ts)", name,
           name == "lag" ? "x" : "");
  }
  const tree::Window window = resolve_window(*details.over, call.binder.windows);
  if (aggregates) return bind_frame_aggregate(call, window);
  if (details.is_distinct || details.has_star || details.filter != nullptr ||
      !details.order.empty()) {
    refuse(location,
           "{} is not an aggregate, and takes no DISTINCT, *, FILTER or ORDER BY of its own; "
           "remove it",
           name);
  }
  // As in the standard, these ignore a frame, which a named window may have for other calls.
  if (name == "lag") return bind_lag(call, window);
  call.expect_arguments(0, 0);
  return BoundOver(call.binder, window, Kind::rank)
      .apply({.type = Type::bigint, .location = location, .text = name});
}

}  // namespace hw::sql
