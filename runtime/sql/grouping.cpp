#include "runtime/sql/grouping.hpp"

#include <algorithm>
#include <set>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/advice.hpp"

namespace hw::sql {
namespace {

// Finds the window that GROUP BY groups by. If the keys name several, a HOP or SESSION wins,
// because a TUMBLE's columns also work as plain keys. Otherwise the leftmost wins, because no LEFT
// JOIN can make it NULL. Null if FROM has no window.
BoundExprPtr find_grouped_window_column(const FromItem& from, const Grouping& grouping) {
  const auto rank = [](const BoundExprPtr& window_column) {
    return std::pair(window_column->window_spec->tumbling() != nullptr,
                     window_column->least_column);
  };
  BoundExprPtr found;
  for (const BoundExprPtr& key : grouping.keys) {
    if (key->kind == ExprKind::window_column && (!found || rank(key) < rank(found))) found = key;
  }
  if (found || from.window_specs.empty()) return found;
  refuse(grouping.location,
         "a group must lie in one window, or later rows would revise it; add window_start, "
         "window_end or window_time to GROUP BY");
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

// The timings of the window columns and of the time column, in a window's output. Those rows have
// the time window_time.
Timings window_timings(const BoundExprs& window_columns, const BoundExprPtr& time,
                       const WindowGrid* grid, Duration resolution) {
  const Timing unknown =
      Timing::none("a session may last for any time; use its window_end or window_time");
  return {{window_columns[0],
           grid != nullptr ? Timing{grid->shortest() - resolution, grid->longest() - resolution}
                           : unknown},
          {window_columns[1], {-resolution, -resolution}},
          {window_columns[2], {}},
          {time, grid != nullptr ? Timing{1 - resolution, grid->longest() - resolution} : unknown}};
}

BoundExprs inputs_of(const BoundExprPtr& time, const BoundExprs& keys,
                     const BoundExprs& aggregates) {
  BoundExprs inputs = time ? BoundExprs{time} + keys : keys;
  for (const BoundExprPtr& aggregate : aggregates) inputs = std::move(inputs) + aggregate->children;
  return inputs;
}

// Projects `select` to the window's time, keys and arguments, and adds the window after it.
std::size_t add_window(SelectBuilder& select, plan::Window window, const BoundExprPtr& time,
                       const BoundExprs& keys, const BoundExprs& aggregates,
                       const std::string& description) {
  const std::vector<std::size_t> indices =
      project_window_inputs(select, inputs_of(time, keys, aggregates));
  auto next = indices.begin() + 1 + std::ssize(keys);
  window.time.index = indices[0];
  window.keys = {indices.begin() + 1, next};
  for (const BoundExprPtr& aggregate : aggregates) {
    window.aggregates.push_back(make_aggregate(*aggregate, {next, aggregate->children.size()}));
    next += std::ssize(aggregate->children);
  }
  const std::size_t node =
      select.builder->add_node({std::move(window), {select.node}, {}, select.stream});
  select.builder->notes(node).aggregates = aggregates;
  select.builder->add_description(
      node, fmt::format("{}{}{}{}", description, describe_keys(keys),
                        aggregates.empty() ? "" : ": ", describe(aggregates)));
  return node;
}

// Groups by a time column, such as the window_end that a view has passed on. Each of its values is
// a window of one microsecond, at the latest time that its rows can have.
SelectBuilder plan_passed_window(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                                 const Grouping& grouping, const BoundExprs& aggregates) {
  RowLayout keys;
  for (const BoundExprPtr& key : grouping.keys) keys.find_or_append(key);
  SelectBuilder select = plan_from_item(builder, stream, from, grouping.where,
                                        inputs_of(nullptr, keys.exprs(), aggregates));
  const BoundExprPtr column = select.narrowest_time(keys.exprs());
  if (!column) {
    refuse(grouping.location,
           "without a window, a group would never be complete, and later rows would revise it; {}. "
           "For a running total write OVER (ORDER BY ts), {}",
           kWindowAdvice, kRunsInFlink);
  }
  const Duration shift = select.timing_of(*column).high;
  const SqlLocation location = column->location;
  const BoundExprPtr time =
      shift == 0 ? column : call("+", {column, make_interval(shift, location)}, location);
  select.node = add_window(select, {.shape = WindowGrid({1}, {1}, ""), .orders_by_row_time = true},
                           time, keys.exprs(), aggregates, "group");
  builder.add_description(
      select.node, fmt::format("  holds a row until all with its {} have come{}", describe(*column),
                               describe_delays(0, select.lateness.wait_for(select.lateness))));
  select.move_to_end_of(column);
  select.layout = RowLayout(keys.exprs() + aggregates + BoundExprs(3));
  select.awaits_transform = true;
  select.filters = grouping.having;
  select.lateness = select.lateness.after_waiting();
  return select;
}

// Sessions are formed for each group. Flink's names its keys itself.
void check_partition(const WindowSpec& window_spec, const BoundExprs& keys) {
  std::set<std::int64_t> ids;
  for (const BoundExprPtr& key : keys) ids.insert(key->kind == ExprKind::column ? key->number : -1);
  const auto& partition = window_spec.partition;
  if (!partition || ids == std::set(partition->begin(), partition->end())) return;
  refuse(window_spec.location,
         "GROUP BY must list the keys of this SESSION's PARTITION BY and no others; for other "
         "groups, group its results again");
}

}  // namespace

SelectBuilder plan_window(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                          const Grouping& grouping, const BoundExprs& wanted) {
  const BoundExprs aggregates = find_distinct(wanted + grouping.having, ExprKind::aggregate);
  const BoundExprPtr grouped = find_grouped_window_column(from, grouping);
  if (!grouped) return plan_passed_window(builder, stream, from, grouping, aggregates);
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
  check_partition(window_spec, keys.exprs());
  const RowLayout of_group(keys.exprs() + aggregates + window_columns);

  // A row may lie in many windows of a HOP, so a WHERE on window columns is tested on the groups.
  BoundExprs before;
  BoundExprs after;
  for (const BoundExprPtr& condition : grouping.where) {
    const bool waits = window_spec.tumbling() == nullptr &&
                       condition->has(ExprKind::window_column) && of_group.covers(*condition);
    (waits ? after : before).push_back(condition);
  }
  SelectBuilder select =
      plan_from_item(builder, stream, from, before, inputs_of(time, keys.exprs(), aggregates));
  const Timing timing = select.timing_of(*time);
  require_time(timing, *time, "a window");
  const std::size_t node = add_window(select,
                                      {.shape = window_spec.shape,
                                       .time = {0, timing.lag()},
                                       .resolution = window_spec.resolution,
                                       .overhang = window_spec.overhang},
                                      time, keys.exprs(), aggregates,
                                      window_spec.description + " on " + describe(*time));
  builder.notes(node).window = grouped->window_spec;
  const auto* grid = std::get_if<WindowGrid>(&window_spec.shape);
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
          .filters = after + grouping.having,
          .timings = window_timings(window_columns, time, grid, window_spec.resolution),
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
