#include "runtime/questions/candidates.hpp"

#include <functional>

#include "runtime/questions/column_flow.hpp"
#include "runtime/sql/condition.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::questions {
namespace {

using namespace sql;

constexpr std::size_t kMostRoutes = 64;
constexpr std::size_t kDerived = SIZE_MAX;

struct Term {
  bool operator==(const Term& other) const {
    return origin == other.origin && same_expr(*expr, *other.expr);
  }

  BoundExprPtr expr;
  std::size_t origin;  // which of the user's terms it stems from, or kDerived if from several
};
// The terms that are left on one way from the view to an operator.
using Route = std::vector<Term>;
// Gives what stands for a column further upstream, or null if nothing does.
using Replace = std::function<BoundExprPtr(const BoundExpr& column)>;

BoundExprPtr rewritten(const BoundExprPtr& expr, const Replace& replace) {
  if (expr->kind == ExprKind::column) return replace(*expr);
  if (!expr->has(ExprKind::column)) return expr;
  BoundExpr copy = *expr;
  for (BoundExprPtr& child : copy.children) {
    child = rewritten(child, replace);
    if (!child) return nullptr;
  }
  return make_expr(std::move(copy));
}

Route rewritten(const Route& route, const Replace& replace) {
  Route carried;
  for (const auto& [expr, origin] : route) {
    if (BoundExprPtr made = rewritten(expr, replace)) carried.push_back({std::move(made), origin});
  }
  return carried;
}

TimeRange range_of(const Route& route, std::size_t place) {
  TimeRange range;
  for (const Term& term : route) range = range.within(questions::range_of(*term.expr, place));
  return range;
}

void add_range(Route& route, std::size_t place, const TimeRange& range, std::size_t origin) {
  if (BoundExprPtr made = lies_in(place, range)) route.push_back({std::move(made), origin});
}

// A column of a projection, in terms of the columns that the projection reads.
BoundExprPtr before_projection(const RowLayout& layout, const BoundExpr& column) {
  if (column.kind == ExprKind::constant) return nullptr;
  if (const auto place = layout.find(column)) return column_at(*place, column.type);
  if (column.kind != ExprKind::window_column) return nullptr;
  const BoundExprPtr time = before_projection(layout, *column.children[0]);
  return time ? make_window_column(static_cast<WindowColumn>(column.number), column.window_spec,
                                   time)
              : nullptr;
}

bool holds_for_nulls(const BoundExprPtr& term) {
  std::vector<Type> types;
  const ExpressionPtr test = compile_by_place(rewritten(term, [&](const BoundExpr& column) {
    types.push_back(stored_type(column.type));
    return column_at(types.size() - 1, column.type);
  }));
  Columns row(types);
  for (std::size_t i = 0; i < row.width(); ++i) row[i].append(Value());
  Failures none;
  return test->evaluate({row.views(), 1}, first_rows(1), none).value(0).integer != 0;
}

// Takes a route from an operator's inner columns to those of one of its inputs.
class Crossing {
 public:
  Crossing(const BoundQuery& query, std::size_t node)
      : query_(query), index_(node), node_(query.plan.nodes[node]) {}

  Route to_input(const Route& inner, std::size_t port) const {
    std::map<std::size_t, std::size_t> places = passed_columns(query_.plan, index_, port);
    if (const auto* window = std::get_if<plan::Window>(&node_.operation))
      return above_window(*window, inner, places);
    if (const auto* join = std::get_if<plan::Join>(&node_.operation)) {
      std::optional<Link> bound;
      if (join->bound)
        bound = {{join->bound->left.index, join->bound->right.index},
                 join->bound->low,
                 join->bound->high};
      return above_join({join->left_keys, join->right_keys}, bound,
                        join->keeps_unmatched ? true_of_partners(inner) : inner, port, places);
    }
    if (const auto* join = std::get_if<plan::AsofJoin>(&node_.operation)) {
      const Link bound{
          {join->left.time.index, join->right_time.index}, -join->ttl.value_or(kUnbounded), 0};
      return above_join({join->left.keys, join->right_keys}, bound,
                        join->keeps_unmatched ? true_of_partners(inner) : inner, port, places);
    }
    return rewritten(inner, moved_to(places));
  }

 private:
  static constexpr Duration kUnbounded = kLatestTime - kEarliestTime;

  // A time column of each side, with low <= right - left <= high.
  struct Link {
    std::array<std::size_t, 2> places;
    Duration low;
    Duration high;
  };

  static Replace moved_to(const std::map<std::size_t, std::size_t>& places) {
    return [&places](const BoundExpr& column) {
      const auto found = places.find(column.number);
      return found == places.end() ? nullptr : column_at(found->second, column.type);
    };
  }

  // A term that the NULLs of an unmatched row may pass says nothing about the join's inputs.
  Route true_of_partners(Route route) const {
    const std::size_t left_width = query_.plan.nodes[node_.inputs[0]].types.size();
    std::erase_if(route, [&](const Term& term) {
      const BoundExprs columns = find_distinct({term.expr}, ExprKind::column);
      const auto of_right = std::ranges::count_if(columns, [&](const BoundExprPtr& column) {
        return std::cmp_greater_equal(column->number, left_width);
      });
      return of_right > 0 && (of_right < std::ssize(columns) || holds_for_nulls(term.expr));
    });
    return route;
  }

  Route above_window(const plan::Window& window, const Route& inner,
                     const std::map<std::size_t, std::size_t>& keys) const {
    const auto& spec = query_.notes.nodes[index_].window;
    const std::size_t start = window.keys.size() + window.aggregates.size();
    Route carried = rewritten(inner, [&](const BoundExpr& column) {
      if (std::cmp_less(column.number, start)) return moved_to(keys)(column);
      if (spec->tumbling() == nullptr) return BoundExprPtr();
      return make_window_column(static_cast<WindowColumn>(column.number - start), spec,
                                column_at(window.time.index, Type::timestamp));
    });
    if (!spec || spec->tumbling() != nullptr) return carried;
    const auto add_times = [&](const Route& terms, std::size_t origin) {
      const std::array columns{range_of(terms, start), range_of(terms, start + 1),
                               range_of(terms, start + 2)};
      add_range(carried, window.time.index, times_in_windows(*spec, columns), origin);
    };
    for (const Term& term : inner) add_times({term}, term.origin);
    add_times(inner, kDerived);
    return carried;
  }

  Route above_join(const std::array<std::vector<std::size_t>, 2>& keys,
                   const std::optional<Link>& bound, const Route& inner, std::size_t port,
                   std::map<std::size_t, std::size_t> places) const {
    const std::size_t other = 1 - port;
    const std::size_t offset = other == 0 ? 0 : query_.plan.nodes[node_.inputs[0]].types.size();
    for (std::size_t i = 0; i < keys[port].size(); ++i)
      places[offset + keys[other][i]] = keys[port][i];
    if (bound && bound->low == 0 && bound->high == 0)
      places[offset + bound->places[other]] = bound->places[port];
    Route carried = rewritten(inner, moved_to(places));
    if (!bound) return carried;
    TimeRange range = range_on_side(inner, other, offset, bound->places[other]);
    range =
        port == 1 ? range.moved(bound->low, bound->high) : range.moved(-bound->high, -bound->low);
    if (range.first < kEarliestTime) range.first = kNoTime;
    if (range.last > kLatestTime) range.last = kEndOfTime;
    add_range(carried, bound->places[port], range, kDerived);
    return carried;
  }

  // A window column that only the join reads is computed just before it, from a time that is passed
  // on.
  TimeRange range_on_side(const Route& inner, std::size_t port, std::size_t offset,
                          std::size_t place) const {
    const TimeRange own = range_of(inner, offset + place);
    const BoundExprs& columns = query_.notes.nodes[node_.inputs[port]].columns;
    if (columns.empty() || !columns[place]->window_spec ||
        columns[place]->window_spec->tumbling() == nullptr)
      return own;
    const auto time = RowLayout(columns).find(*columns[place]->children[0]);
    return time ? own.within(windows_at(*columns[place], range_of(inner, offset + *time))) : own;
  }

  const BoundQuery& query_;
  const std::size_t index_;
  const plan::PlanNode& node_;
};

void add_route(std::vector<Route>& routes, const Route& route) {
  if (std::ranges::count(routes, route) > 0) return;
  if (routes.size() == kMostRoutes)
    refuse(0,
           "this condition comes to one table or view in more than {} forms; ask about a view "
           "nearer to the tables",
           kMostRoutes);
  routes.push_back(route);
}

// A row is a candidate if it passes the terms of any route.
BoundExprPtr any_route(const std::vector<Route>& routes,
                       const std::function<bool(const Term&)>& applies) {
  BoundExprs choices;
  for (const Route& route : routes) {
    BoundExprs terms;
    for (const Term& term : route) {
      if (applies(term)) terms.push_back(term.expr);
    }
    if (terms.empty()) return make_boolean(true, 0);
    choices.push_back(all_of(terms));
  }
  return choices.size() == 1 ? choices[0] : make_expr(ExprKind::any_of, Type::boolean, choices, 0);
}

}  // namespace

Candidates carry_terms(const BoundQuery& query, const Stream& view, const BoundExprs& terms) {
  const std::vector<plan::PlanNode>& nodes = query.plan.nodes;
  Candidates found{std::vector<NodeCandidates>(nodes.size()), std::vector<bool>(terms.size())};
  std::vector<std::vector<Route>> inner(nodes.size());
  std::vector<std::vector<std::vector<Route>>> inputs(nodes.size());
  Route& asked = inner[query.node_of(view)].emplace_back();
  for (const BoundExprPtr& term : terms) asked.push_back({term, asked.size()});

  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (inner[node].empty()) continue;
    const NodeNotes& notes = query.notes.nodes[node];
    inputs[node].resize(nodes[node].inputs.size());
    for (Route& route : inner[node]) {
      for (const Term& term : route) {
        if (term.origin != kDerived && nodes[node].inputs.empty())
          found.reaches_table[term.origin] = true;
      }
      if (notes.layout) {
        route = rewritten(route, [&](const BoundExpr& column) {
          return before_projection(*notes.layout, *notes.columns[column.number]);
        });
      }
      for (std::size_t port = 0; port < inputs[node].size(); ++port) {
        const Route carried = Crossing(query, node).to_input(route, port);
        add_route(inputs[node][port], carried);
        add_route(inner[nodes[node].inputs[port]], carried);
      }
    }
  }

  // A term does not apply inside the view that computes its columns: a group that HAVING dropped is
  // a candidate, whatever its count. So this has, by node and term, the first view that the term
  // comes to from there, or -1 for a table.
  std::vector<std::vector<std::int64_t>> first_view(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (inner[node].empty()) continue;
    const std::int64_t own_view = view_of(query, node).index;
    std::vector<std::int64_t>& first = first_view[node];
    first.assign(terms.size(), nodes[node].inputs.empty() ? -1 : own_view);
    for (std::size_t port = 0; port < inputs[node].size(); ++port) {
      for (const Route& route : inputs[node][port]) {
        for (const auto& [expr, origin] : route) {
          if (origin != kDerived)
            first[origin] = std::min(first[origin], first_view[nodes[node].inputs[port]][origin]);
        }
      }
    }
    const auto applies = [&](const Term& term) {
      return term.origin == kDerived || first[term.origin] < own_view;
    };
    NodeCandidates& own = found.nodes[node];
    own.inner = any_route(inner[node], applies);
    for (const std::vector<Route>& routes : inputs[node])
      own.inputs.push_back(any_route(routes, applies));
    const auto* window = std::get_if<plan::Window>(&nodes[node].operation);
    if (window != nullptr && std::holds_alternative<WindowGrid>(window->shape))
      own.closed_at = shifted(range_of(*own.inputs[0], window->time.index).last, 1);
  }
  return found;
}

BoundExprPtr all_of(const BoundExprs& conditions) {
  if (conditions.size() < 2) return conditions.empty() ? nullptr : conditions[0];
  return make_expr(ExprKind::all_of, Type::boolean, conditions, 0);
}

ExpressionPtr compile_by_place(const BoundExprPtr& condition) {
  return ExprCompiler().compile(*try_or_null(condition), layout_by_place({condition}));
}

}  // namespace hw::questions
