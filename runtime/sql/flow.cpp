#include "runtime/sql/flow.hpp"

#include <algorithm>

namespace hw::sql {
namespace {

plan::Transform& transform_of(plan::Node& node) {
  if (auto* window = std::get_if<plan::Window>(&node.operation)) return window->transform;
  if (auto* join = std::get_if<plan::Join>(&node.operation)) return join->transform;
  return std::get<plan::Select>(node.operation).transform;
}

bool is_exactly(const Layout& layout, const Terms& columns) {
  return std::equal(columns.begin(), columns.end(), layout.terms().begin(), layout.terms().end(),
                    [](const TermPtr& a, const TermPtr& b) { return b && same(*a, *b); });
}

}  // namespace

Timing Flow::timing_of(const Term& term) const {
  if (term.type != Type::timestamp) return Timing::none("it is not a TIMESTAMP");
  for (const auto& [known, timing] : timings) {
    if (same(*known, term)) return timing;
  }
  const WindowGrid* grid = term.form == Form::edge ? term.windowing->tumbling() : nullptr;
  if (grid == nullptr) return Timing::none();
  const Timing time = timing_of(*term.parts[0]);
  switch (static_cast<Edge>(term.number)) {
    case Edge::start:
      return time.plus(0, grid->longest() - 1);
    case Edge::end:
      return time.plus(-grid->longest(), -1);
    default:
      return time.plus(1 - grid->longest(), 0);
  }
}

void Flow::project(const Terms& columns) {
  if (is_open || !filters.empty() || !is_exactly(layout, columns)) transform(columns);
}

std::vector<std::size_t> Flow::narrow(const Terms& needed, const Terms& wanted) {
  // Keeping the columns' order often leaves nothing to do.
  const Layout used = layout.used_by(wanted);
  const Layout given(needed);
  Layout next;
  for (const TermPtr& term : layout.terms()) {
    if (term && (used.find(*term) || given.find(*term))) next.find_or_append(term);
  }
  std::vector<std::size_t> places;
  for (const TermPtr& term : needed) places.push_back(next.find_or_append(term));
  project(next.terms());
  return places;
}

void Flow::finish(const Terms& columns) {
  if (is_open) draft->node(node).makes_steps = true;
  transform(columns);
}

void Flow::transform(const Terms& columns) {
  plan::Transform made{draft->compiler().compile_all_of(filters, layout)};
  std::vector<Type> types;
  Terms computed;
  for (const TermPtr& column : columns) {
    draft->spend(1, column->place);
    made.columns.push_back(draft->compiler().compile(*column, layout));
    types.push_back(stored_type(column->type));
    if (!layout.find(*column)) computed.push_back(column);
  }
  if (types.size() > kMaxColumns) {
    refuse(columns.back()->place, "a row may carry up to {} columns; use fewer", kMaxColumns);
  }
  if (!is_open) node = draft->add_node({plan::Select(), {node}, {}, stream});
  transform_of(draft->node(node)) = std::move(made);
  draft->node(node).types = std::move(types);
  if (!filters.empty()) draft->note(node, "keep " + describe(filters, " AND "));
  if (!computed.empty()) draft->note(node, "compute " + describe(computed));
  layout = Layout(columns);
  filters.clear();
  is_open = false;
}

void require_time(const Timing& timing, const Term& column, std::string_view user) {
  if (timing.is_time()) return;
  refuse(column.place, "{} needs a time column, and {} is not one: {}", user, describe(column),
         timing.why_not);
}

std::string plus_lag(Duration lag) {
  if (lag == 0) return {};
  const Duration rounded = (lag + 1) % kMillisecond == 0 ? lag + 1 : lag;
  return fmt::format(", plus {} by which its time column lags", format_duration(rounded));
}

std::string per(const Terms& keys) { return keys.empty() ? "" : " per " + describe(keys); }

}  // namespace hw::sql
