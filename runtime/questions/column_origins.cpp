#include "runtime/questions/column_origins.hpp"

#include "runtime/base/overloaded.hpp"
#include "runtime/questions/column_flow.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::questions {
namespace {

using Scale = ColumnOrigin::Scale;

// Beyond a few, none of them is the one that a reader wants to see.
constexpr std::size_t kMostOrigins = 8;

void add(ColumnOrigins& to, const ColumnOrigins& more, Scale scale) {
  for (ColumnOrigin origin : more) {
    const bool sums_derived = scale == Scale::sum && origin.scale != Scale::cell;
    origin.scale = sums_derived ? Scale::other : std::max(origin.scale, scale);
    if (to.size() < kMostOrigins) to.insert(origin);
  }
}

Scale scale_of_aggregate(const sql::BoundExpr& call) {
  if (call.text == "sum" && !call.is_filtered && !call.is_distinct) return Scale::sum;
  constexpr std::string_view kAmongCells =
      "min max avg first last first_value last_value any_value arg_min arg_max min_by max_by "
      "median mode percentile_cont percentile_disc lag";
  return sql::is_among(call.text, kAmongCells) ? Scale::same : Scale::other;
}

bool keeps_scale(const sql::BoundExpr& expr) {
  return expr.is_call("cast") || expr.is_call(sql::kRetype) || expr.is_call("round") ||
         expr.kind == sql::ExprKind::coalesce || expr.kind == sql::ExprKind::try_or_null;
}

// The input column of each aggregate or lag, if it has one.
std::vector<std::optional<std::size_t>> first_arguments(const plan::Operation& operation) {
  std::vector<std::optional<std::size_t>> places;
  const auto of_aggregates = [&](const auto& aggregating) {
    for (const plan::Aggregate& each : aggregating.aggregates)
      places.push_back(each.arguments.empty() ? std::nullopt : std::optional(each.arguments[0]));
  };
  std::visit(
      Overloaded{[&](const plan::Window& window) { of_aggregates(window); },
                 [&](const plan::Frame& frame) { of_aggregates(frame); },
                 [&](const plan::Lag& lag) { places.assign(lag.values.begin(), lag.values.end()); },
                 [](const auto&) {}},
      operation);
  return places;
}

}  // namespace

OriginTracer::OriginTracer(const sql::BoundQuery& query) : query_(query) {
  for (std::size_t node = 0; node < query.plan.nodes.size(); ++node) {
    inner_.push_back(trace_inner(node));
    const sql::NodeNotes& notes = query.notes.nodes[node];
    std::vector<ColumnOrigins> given = notes.layout ? std::vector<ColumnOrigins>() : inner_.back();
    for (const sql::BoundExprPtr& column : notes.columns) given.push_back(of(node, *column));
    given.resize(query.plan.nodes[node].types.size());
    given_.push_back(std::move(given));
  }
}

std::vector<ColumnOrigins> OriginTracer::trace_inner(std::size_t node) const {
  const plan::PlanNode& own = query_.plan.nodes[node];
  const sql::NodeNotes& notes = query_.notes.nodes[node];
  std::vector<ColumnOrigins> inner(notes.layout ? notes.layout->exprs().size() : own.types.size());
  for (std::size_t column = 0; own.inputs.empty() && column < own.types.size(); ++column) {
    const Type type = own.types[column];
    if (type == Type::bigint || type == Type::real || type == Type::decimal)
      inner[column] = {{own.stream, column}};
  }
  // Any other operator may repeat a row, or merge it with others.
  const bool keeps_rows = std::holds_alternative<plan::Select>(own.operation) ||
                          std::holds_alternative<plan::Union>(own.operation);
  std::size_t passed = 0;
  for (std::size_t port = 0; port < own.inputs.size(); ++port) {
    for (const auto& [to, from] : passed_columns(query_.plan, node, port)) {
      add(inner.at(to), given_[own.inputs[port]][from], keeps_rows ? Scale::cell : Scale::same);
      passed = to + 1;
    }
  }
  const auto arguments = first_arguments(own.operation);
  for (std::size_t i = 0; i < std::min(arguments.size(), notes.aggregates.size()); ++i) {
    if (!arguments[i]) continue;
    add(inner.at(passed + i), of_input(node, *arguments[i]),
        scale_of_aggregate(*notes.aggregates[i]));
  }
  return inner;
}

ColumnOrigins OriginTracer::of(std::size_t node, const sql::BoundExpr& expr) const {
  const std::optional<sql::RowLayout>& layout = query_.notes.nodes[node].layout;
  if (const auto place = layout ? layout->find(expr) : std::nullopt) return inner_[node][*place];
  ColumnOrigins origins;
  for (const sql::BoundExprPtr& child : expr.children)
    add(origins, of(node, *child), keeps_scale(expr) ? Scale::cell : Scale::other);
  return origins;
}

const ColumnOrigins& OriginTracer::of_aggregate(std::size_t node, std::size_t aggregate) const {
  return inner_[node].at(passed_columns(query_.plan, node, 0).size() + aggregate);
}

}  // namespace hw::questions
