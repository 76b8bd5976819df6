#include "runtime/sql/grouping.hpp"

#include <algorithm>

#include "runtime/sql/tokens.hpp"

namespace hw::sql {
namespace {

// Finds the window that GROUP BY groups by. If the keys name several, a HOP or SESSION wins,
// because a TUMBLE's columns also work as plain keys. Otherwise the leftmost wins, because no LEFT
// JOIN can make it NULL.
BoundExprPtr find_grouped_window_column(const FromItem& from, const Grouping& grouping) {
  const auto rank = [](const BoundExprPtr& window_column) {
    return std::pair(window_column->window_spec->tumbling() != nullptr,
                     window_column->least_column);
  };
  BoundExprPtr found;
  for (const BoundExprPtr& key : grouping.keys) {
    if (key->kind == ExprKind::window_column && (!found || rank(key) < rank(found))) found = key;
  }
  if (found) return found;
  if (!from.window_specs.empty()) {
    refuse(grouping.location,
           "a group must lie in one window; add window_start, window_end or "
           "window_time to GROUP BY");
  }
  refuse(grouping.location, "without a window, a group would never be complete; {}", kWindowAdvice);
}

// Returns the column index of each input. Adds a Select only if there is something to filter or
// compute.
std::vector<std::size_t> project_window_inputs(SelectBuilder& select, const BoundExprs& inputs) {
  std::vector<std::size_t> indices;
  for (const BoundExprPtr& input : inputs) {
    const std::optional<std::size_t> index = select.layout.find(*input);
    if (!index || select.awaits_transform || !select.filters.empty())
      return select.project_needed(inputs, {});
    indices.push_back(*index);
  }
  return indices;
}

plan::Aggregate make_aggregate(const BoundExpr& expr, std::span<const std::size_t> children) {
  plan::Aggregate aggregate{
      .builtin = expr.aggregate,
      .function = expr.function,
      .type = stored_type(expr.type),
      .arguments = {children.begin(), children.end() - (expr.is_filtered ? 1 : 0)},
      .distinct = expr.is_distinct};
  if (expr.is_filtered) aggregate.filter = children.back();
  return aggregate;
}

// The timings of the window columns and of the time column, in a window's output. Those rows have
// the time window_time.
std::vector<std::pair<BoundExprPtr, Timing>> window_timings(const BoundExprs& window_columns,
                                                            const BoundExprPtr& time,
                                                            const WindowGrid* grid) {
  const Timing unknown =
      Timing::none("a session may last for any time; use its window_end or window_time");
  return {{window_columns[0],
           grid != nullptr ? Timing{grid->shortest() - 1, grid->longest() - 1} : unknown},
          {window_columns[1], {-1, -1}},
          {window_columns[2], {}},
          {time, grid != nullptr ? Timing{0, grid->longest() - 1} : unknown}};
}

}  // namespace

SelectBuilder plan_window(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                          const Grouping& grouping, const BoundExprs& wanted) {
  const BoundExprPtr grouped = find_grouped_window_column(from, grouping);
  const WindowSpec& window_spec = *grouped->window_spec;
  const BoundExprPtr& time = grouped->children[0];
  refuse_ungrouped_windows(from, &window_spec);
  BoundExprs window_columns;
  for (const WindowColumn window_column :
       {WindowColumn::start, WindowColumn::end, WindowColumn::time}) {
    window_columns.push_back(make_window_column(window_column, grouped->window_spec, time));
  }
  const RowLayout of_window(window_columns);
  RowLayout keys;
  for (const BoundExprPtr& key : grouping.keys) {
    if (!of_window.covers(*key)) keys.find_or_append(key);
  }
  const BoundExprs having = grouping.having ? BoundExprs{grouping.having} : BoundExprs();
  const BoundExprs aggregates = find_distinct(wanted + having, ExprKind::aggregate);
  const RowLayout of_group(keys.exprs() + aggregates + window_columns);

  // A row may lie in many windows of a HOP, so a WHERE on window columns is tested on the groups.
  BoundExprs before;
  BoundExprs after;
  for (const BoundExprPtr& condition : grouping.where) {
    const bool waits = window_spec.tumbling() == nullptr &&
                       condition->has(ExprKind::window_column) && of_group.covers(*condition);
    (waits ? after : before).push_back(condition);
  }
  BoundExprs inputs = BoundExprs{time} + keys.exprs();
  for (const BoundExprPtr& aggregate : aggregates) inputs = std::move(inputs) + aggregate->children;
  SelectBuilder select = plan_from_item(builder, stream, from, before, inputs);
  const Timing timing = select.timing_of(*time);
  require_time(timing, *time, "a window");
  const std::vector<std::size_t> indices = project_window_inputs(select, inputs);

  auto next = indices.begin() + 1 + std::ssize(keys.exprs());
  plan::Window window{window_spec.shape, {indices[0], timing.lag()}, {indices.begin() + 1, next}};
  for (const BoundExprPtr& aggregate : aggregates) {
    window.aggregates.push_back(make_aggregate(*aggregate, {next, aggregate->children.size()}));
    next += std::ssize(aggregate->children);
  }
  const std::size_t node = builder.add_node({std::move(window), {select.node}, {}, stream});
  const auto* grid = std::get_if<WindowGrid>(&window_spec.shape);
  builder.add_description(node, fmt::format("{} on {}{}{}{}", window_spec.description,
                                            describe(*time), describe_keys(keys.exprs()),
                                            aggregates.empty() ? "" : ": ", describe(aggregates)));
  const auto longest = grid != nullptr ? std::optional(grid->longest()) : std::nullopt;
  const Lateness& lateness = select.lateness;
  builder.add_description(
      node, fmt::format("  holds a row {}{}",
                        longest ? "for up to " + format_duration(*longest)
                                : "until its session ends, which has no bound",
                        describe_delays(timing.lag(), lateness.wait_for(lateness), longest)));
  return {.builder = &builder,
          .stream = stream,
          .node = node,
          .layout = of_group,
          .awaits_transform = true,
          .filters = after + having,
          .timings = window_timings(window_columns, time, grid),
          .lateness = lateness.after_waiting()};
}

void refuse_ungrouped_windows(const FromItem& from, const WindowSpec* grouped) {
  for (const auto& window_spec : from.window_specs) {
    if (window_spec.get() == grouped || window_spec->tumbling() != nullptr) continue;
    refuse(window_spec->location,
           "a HOP or SESSION must feed a GROUP BY on its window_start, window_end or window_time; "
           "to join two, group each in a view and join the views");
  }
}

}  // namespace hw::sql
