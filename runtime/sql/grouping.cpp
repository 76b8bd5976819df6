#include "runtime/sql/grouping.hpp"

#include <algorithm>

#include "runtime/sql/tokens.hpp"

namespace hw::sql {
namespace {

// Of several, a HOP or SESSION must be the one: a TUMBLE's columns can also be plain keys. Else
// it is the leftmost, which no LEFT JOIN makes NULL.
TermPtr find_grouped_edge(const Source& source, const Grouping& grouping) {
  const auto rank = [](const TermPtr& edge) {
    return std::pair(edge->windowing->tumbling() != nullptr, edge->least_column);
  };
  TermPtr found;
  for (const TermPtr& key : grouping.keys) {
    if (key->form == Form::edge && (!found || rank(key) < rank(found))) found = key;
  }
  if (found) return found;
  if (!source.windowings.empty()) {
    refuse(grouping.place,
           "a group must lie in one window; add window_start, window_end or "
           "window_time to GROUP BY");
  }
  refuse(grouping.place, "without a window, a group would never be complete; {}", kWindowAdvice);
}

// Where the window finds its inputs, with a Select before it only if there is something to do.
std::vector<std::size_t> provide(Flow& flow, const Terms& inputs) {
  std::vector<std::size_t> places;
  for (const TermPtr& input : inputs) {
    const std::optional<std::size_t> place = flow.layout.find(*input);
    if (!place || flow.is_open || !flow.filters.empty()) return flow.narrow(inputs, {});
    places.push_back(*place);
  }
  return places;
}

plan::Aggregate make_aggregate(const Term& term, std::span<const std::size_t> parts) {
  plan::Aggregate aggregate{.kind = static_cast<plan::Aggregate::Kind>(term.number),
                            .type = stored_type(term.type),
                            .arguments = {parts.begin(), parts.end() - (term.is_filtered ? 1 : 0)},
                            .distinct = term.is_distinct,
                            .function = term.function};
  if (term.is_filtered) aggregate.filter = parts.back();
  return aggregate;
}

// A window's row has the time window_time.
std::vector<std::pair<TermPtr, Timing>> window_timings(const Terms& edges, const TermPtr& time,
                                                       const WindowGrid* grid) {
  const Timing unknown =
      Timing::none("a session may last for any time; use its window_end or window_time");
  return {{edges[0], grid != nullptr ? Timing{grid->shortest() - 1, grid->longest() - 1} : unknown},
          {edges[1], {-1, -1}},
          {edges[2], {}},
          {time, grid != nullptr ? Timing{0, grid->longest() - 1} : unknown}};
}

}  // namespace

Flow plan_window(Draft& draft, std::uint32_t stream, const Source& source, const Grouping& grouping,
                 const Terms& wanted) {
  const TermPtr grouped = find_grouped_edge(source, grouping);
  const Windowing& windowing = *grouped->windowing;
  const TermPtr& time = grouped->parts[0];
  refuse_ungrouped_windows(source, &windowing);
  Terms edges;
  for (const Edge edge : {Edge::start, Edge::end, Edge::time}) {
    edges.push_back(make_edge(edge, grouped->windowing, time));
  }
  const Layout of_window(edges);
  Layout keys;
  for (const TermPtr& key : grouping.keys) {
    if (!of_window.covers(*key)) keys.find_or_append(key);
  }
  const Terms having = grouping.having ? Terms{grouping.having} : Terms();
  const Terms aggregates = find_distinct(wanted + having, Form::aggregate);
  const Layout of_group(keys.terms() + aggregates + edges);

  // A row may lie in many windows of a HOP, so a test of their columns waits for the groups.
  Terms before;
  Terms after;
  for (const TermPtr& condition : grouping.where) {
    const bool waits = windowing.tumbling() == nullptr && condition->has(Form::edge) &&
                       of_group.covers(*condition);
    (waits ? after : before).push_back(condition);
  }
  Terms inputs = Terms{time} + keys.terms();
  for (const TermPtr& aggregate : aggregates) inputs = std::move(inputs) + aggregate->parts;
  Flow flow = plan_source(draft, stream, source, before, inputs);
  const Timing timing = flow.timing_of(*time);
  require_time(timing, *time, "a window");
  const std::vector<std::size_t> places = provide(flow, inputs);

  auto next = places.begin() + 1 + std::ssize(keys.terms());
  plan::Window window{windowing.shape, {places[0], timing.lag()}, {places.begin() + 1, next}};
  for (const TermPtr& aggregate : aggregates) {
    window.aggregates.push_back(make_aggregate(*aggregate, {next, aggregate->parts.size()}));
    next += std::ssize(aggregate->parts);
  }
  const std::size_t node = draft.add_node({std::move(window), {flow.node}, {}, stream});
  const auto* grid = std::get_if<WindowGrid>(&windowing.shape);
  draft.note(
      node, fmt::format("{} on {}{}{}{}", windowing.description, describe(*time), per(keys.terms()),
                        aggregates.empty() ? "" : ": ", describe(aggregates)));
  draft.note(node, fmt::format("  holds a row {}{}",
                               grid != nullptr ? "for up to " + format_duration(grid->longest())
                                               : "until its session ends, which has no bound",
                               plus_lag(timing.lag())));
  return {&draft, stream, node,           of_group,
          false,  true,   after + having, window_timings(edges, time, grid)};
}

void refuse_ungrouped_windows(const Source& source, const Windowing* grouped) {
  for (const auto& windowing : source.windowings) {
    if (windowing.get() == grouped || windowing->tumbling() != nullptr) continue;
    refuse(windowing->place,
           "a HOP or SESSION must feed a GROUP BY on its window_start, window_end or window_time; "
           "to join two, group each in a view and join the views");
  }
}

}  // namespace hw::sql
