#include "runtime/questions/outline.hpp"

#include "runtime/questions/column_flow.hpp"
#include "runtime/questions/column_origins.hpp"
#include "runtime/questions/comparisons.hpp"

namespace hw::questions {
namespace {

using namespace sql;
using Scale = ColumnOrigin::Scale;

constexpr std::size_t kMostTested = 32;  // for one view

// Each statement's text, by the offset at which it ends.
std::map<std::size_t, std::string_view> statements_of(const QueryText& query) {
  std::map<std::size_t, std::string_view> statements;
  std::size_t start = 0;
  for (const Token& token : scan(query.sql, query.dialect)) {
    if (token.word != ";" && token.kind != Token::Kind::end) continue;
    std::size_t end = std::min<std::size_t>(token.location + 1, query.sql.size());
    // A comment on the same line belongs to it.
    const std::size_t next = query.sql.find_first_not_of(" \t", end);
    if (next != std::string::npos && query.sql.compare(next, 2, "--") == 0)
      end = std::min(query.sql.find_first_of("\r\n", next), query.sql.size());
    start = std::min(query.sql.find_first_not_of(" \t\r\n", start), end);
    statements.emplace(end, std::string_view(query.sql).substr(start, end - start));
    start = end;
  }
  return statements;
}

void add_tested(Definition& view, const ColumnOrigins& origins, const std::string& expression,
                double threshold = NAN) {
  for (const ColumnOrigin& origin : origins) {
    const auto is_same = [&](const TestedColumn& known) {
      return known.table == origin.table && known.column == origin.column &&
             known.expression == expression;
    };
    if (view.tested.size() == kMostTested || std::ranges::any_of(view.tested, is_same)) continue;
    const bool has_threshold = origin.scale != Scale::other && !std::isnan(threshold);
    view.tested.push_back({origin.table, origin.column, expression, has_threshold ? threshold : NAN,
                           has_threshold && origin.scale == Scale::sum});
  }
}

// Comparisons may lie anywhere, as in a CASE or in the column that feeds an aggregate's FILTER.
void add_comparisons(Definition& view, const OriginTracer& origins, std::size_t node,
                     const RowLayout& layout, const BoundExprs& exprs) {
  for (const BoundExprPtr& expr : exprs) {
    if (layout.find(*expr)) continue;  // an earlier operator computed it
    if (expr->kind == ExprKind::in_list)
      add_tested(view, origins.of(node, *expr->children[0]), describe(*expr));
    if (!is_comparison(*expr)) {
      add_comparisons(view, origins, node, layout, expr->children);
      continue;
    }
    for (const std::size_t side : {0, 1}) {
      const BoundExpr& other = *expr->children[1 - side];
      add_tested(view, origins.of(node, *expr->children[side]), describe(*expr),
                 other.is_value() ? as_number(other.value()) : NAN);
    }
  }
}

Duration window_of(const plan::Plan& plan, std::size_t node) {
  while (std::holds_alternative<plan::Select>(plan.nodes[node].operation))
    node = plan.nodes[node].inputs[0];
  const auto* window = std::get_if<plan::Window>(&plan.nodes[node].operation);
  const auto* grid = window != nullptr ? std::get_if<WindowGrid>(&window->shape) : nullptr;
  if (grid == nullptr || grid->shortest() != grid->longest() || grid->cumulates()) return 0;
  // Grouping by the event time itself is planned as windows of one instant.
  return grid->size() > window->resolution ? grid->size() - window->overhang : 0;
}

}  // namespace

std::vector<Definition> outline_of(const BoundQuery& query) {
  const plan::Plan& plan = query.plan;
  const auto statements = statements_of(query.text);
  std::vector<Definition> outline(plan.streams.size());
  for (const Stream& stream : plan.streams) {
    const auto statement = statements.upper_bound(query.notes.streams[stream.index].location);
    if (statement != statements.end()) outline[stream.index].sql = statement->second;
    outline[stream.index].window = window_of(plan, query.node_of(stream));
  }
  const OriginTracer origins(query);
  for (std::size_t node = 0; node < plan.nodes.size(); ++node) {
    const plan::PlanNode& own = plan.nodes[node];
    const NodeNotes& notes = query.notes.nodes[node];
    Definition& view = outline[own.stream];
    for (const std::size_t input : own.inputs) {
      const std::uint32_t read = plan.nodes[input].stream;
      if (read != own.stream && std::ranges::count(view.reads, read) == 0)
        view.reads.push_back(read);
    }
    if (notes.layout) {
      add_comparisons(view, origins, node, *notes.layout,
                      notes.filters + notes.conditions + notes.columns);
    }
    for (std::size_t i = 0; i < notes.aggregates.size(); ++i)
      add_tested(view, origins.of_aggregate(node, i), describe(*notes.aggregates[i]));
    if (const auto* rank = std::get_if<plan::Rank>(&own.operation)) {
      const std::vector<Field> fields = fields_of(query, own.inputs[0]);
      for (const SortKey& key : rank->order.tie_breaks)
        add_tested(view, origins.of_input(node, key.column), "ORDER BY " + fields[key.column].name);
    }
  }
  return outline;
}

}  // namespace hw::questions
