#include "runtime/questions/column_flow.hpp"

#include <numeric>

#include "runtime/base/overloaded.hpp"

namespace hw::questions {
namespace {

using Places = std::vector<std::size_t>;

Places operator+(Places places, const Places& more) {
  places.insert(places.end(), more.begin(), more.end());
  return places;
}

Places first_places(std::size_t count) {
  Places places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Places read_by(std::span<const plan::Aggregate> aggregates) {
  Places places;
  for (const plan::Aggregate& aggregate : aggregates) {
    places = std::move(places) + aggregate.arguments;
    if (aggregate.filter) places.push_back(*aggregate.filter);
  }
  return places;
}

// The columns of an input that the operator itself tests or aggregates.
Places tested_by(const plan::Plan& plan, const plan::PlanNode& node, std::size_t port) {
  return std::visit(
      Overloaded{
          [](const plan::Window& window) { return read_by(window.aggregates); },
          [](const plan::Frame& frame) { return read_by(frame.aggregates); },
          [](const plan::Lag& lag) { return lag.values; },
          [](const plan::Unnest& unnest) { return Places{unnest.array}; },
          [&](const plan::Join& join) { return port == 0 ? join.left_keys : join.right_keys; },
          [&](const plan::AsofJoin& join) { return port == 0 ? join.left.keys : join.right_keys; },
          [](const plan::Rank& rank) {
            Places places;
            for (const SortKey& key : rank.order.tie_breaks) places.push_back(key.column);
            return places;
          },
          [&](const plan::Match& match) {
            Places places = first_places(plan.nodes[node.inputs[0]].types.size());
            for (const std::size_t key : match.order.keys) std::erase(places, key);
            return places;
          },
          [](const auto&) { return Places(); }},
      node.operation);
}

}  // namespace

std::map<std::size_t, std::size_t> passed_columns(const plan::Plan& plan, std::size_t node,
                                                  std::size_t port) {
  const plan::PlanNode& own = plan.nodes[node];
  const auto width = [&](std::size_t input) { return plan.nodes[own.inputs[input]].types.size(); };
  const Places places =
      std::visit(Overloaded{[](const plan::Window& window) { return window.keys; },
                            [](const plan::Match& match) { return match.order.keys; },
                            [](const plan::Unnest& unnest) { return unnest.carried; },
                            [&](const auto&) { return first_places(width(port)); }},
                 own.operation);
  const bool follows_left = port == 1 && !std::holds_alternative<plan::Union>(own.operation);
  std::map<std::size_t, std::size_t> passed;
  for (std::size_t i = 0; i < places.size(); ++i)
    passed[(follows_left ? width(0) : 0) + i] = places[i];
  return passed;
}

Field field_of(const sql::BoundExpr& expr) {
  return {describe(expr), stored_type(expr.type), digits_of(expr.type)};
}

std::vector<Field> fields_of(const sql::BoundQuery& query, std::size_t node) {
  const plan::PlanNode& own = query.plan.nodes[node];
  const Stream& stream = query.plan.streams[own.stream];
  if (query.node_of(stream) == node) return stream.columns;
  const sql::NodeNotes& notes = query.notes.nodes[node];
  std::vector<Field> fields;
  if (notes.layout) {
    for (const sql::BoundExprPtr& column : notes.columns) fields.push_back(field_of(*column));
    return fields;
  }
  const std::vector<Field> given = fields_of(query, own.inputs[0]);
  for (const auto& [inner, place] : passed_columns(query.plan, node, 0))
    fields.push_back(given[place]);
  for (const sql::BoundExprPtr& function : notes.aggregates) fields.push_back(field_of(*function));
  if (std::holds_alternative<plan::Unnest>(own.operation))
    fields.insert(fields.end(), {{"element", Type::text}, {"place", Type::bigint}});
  return fields;
}

const Stream& view_of(const sql::BoundQuery& query, std::size_t node) {
  const std::vector<plan::PlanNode>& nodes = query.plan.nodes;
  for (std::size_t reader = node + 1;
       query.notes.streams[nodes[node].stream].role == sql::StreamRole::subquery; ++reader) {
    if (std::ranges::count(nodes[reader].inputs, node) > 0) node = reader;
  }
  return query.plan.streams[nodes[node].stream];
}

std::vector<std::vector<bool>> tested_columns(const sql::BoundQuery& query) {
  std::vector<std::vector<bool>> tested;
  tested.reserve(query.plan.nodes.size());
  for (const plan::PlanNode& node : query.plan.nodes) tested.emplace_back(node.types.size());
  for (std::size_t index = tested.size(); index-- > 0;) {
    const plan::PlanNode& node = query.plan.nodes[index];
    const sql::NodeNotes& notes = query.notes.nodes[index];
    std::vector<bool> inner = tested[index];
    if (notes.layout) {
      sql::BoundExprs exprs = notes.filters + notes.conditions;
      for (std::size_t i = 0; i < inner.size(); ++i) {
        if (inner[i]) exprs.push_back(notes.columns[i]);
      }
      inner.assign(notes.layout->exprs().size(), false);
      const sql::RowLayout used = notes.layout->used_by(exprs);
      for (const sql::BoundExprPtr& column : used.exprs())
        inner[*notes.layout->find(*column)] = true;
    }
    for (std::size_t port = 0; port < node.inputs.size(); ++port) {
      std::vector<bool>& given = tested[node.inputs[port]];
      for (const std::size_t place : tested_by(query.plan, node, port)) given[place] = true;
      for (const auto& [from, to] : passed_columns(query.plan, index, port)) {
        if (inner[from]) given[to] = true;
      }
    }
  }
  return tested;
}

}  // namespace hw::questions
