// Where WhyNot must look, and what it then means that an operator lets a row go.

#include "runtime/base/overloaded.hpp"
#include "runtime/base/text.hpp"
#include "runtime/questions/column_flow.hpp"
#include "runtime/questions/why_not.hpp"
#include "runtime/sql/condition.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/parser.hpp"

namespace hw::questions {
namespace {

using Kind = Finding::Kind;

const Stream& find_view(const plan::Plan& plan, std::string_view name) {
  std::string names;
  const Stream* found = nullptr;
  for (const Stream& stream : plan.streams) {
    if (stream.name == name) return stream;
    if (ascii_lower(stream.name) == ascii_lower(name)) found = &stream;
    names += (names.empty() ? "" : ", ") + stream.name;
  }
  if (found == nullptr)
    fail(Code::not_found, "the query has no view named '{}': it has {}", name, names);
  return *found;
}

sql::BoundExprs terms_of_on(const sql::NodeNotes& join) {
  return {join.conditions.begin(), join.conditions.end() - join.conditions_of_where};
}

// Nothing if such a row is not lost, or is no more than a test for other rows.
std::optional<Finding::Key> meaning_of_unused(const sql::BoundQuery& query, std::size_t node,
                                              std::size_t port) {
  using Key = std::optional<Finding::Key>;
  const std::string& view = view_of(query, node).name;
  const auto dropped = [&](const char* why) { return Key({Kind::dropped, view, "", why}); };
  const Key unmatched = no_partner(query, node);
  return std::visit(
      Overloaded{[&](const plan::Join& join) {
                   if (query.notes.nodes[node].is_half_of_full_join) return Key();
                   if (join.is_anti) return port == 0 ? dropped("it has a partner") : Key();
                   return join.stops_at_first && port == 1 ? Key() : unmatched;
                 },
                 [&](const plan::AsofJoin&) { return Key(unmatched); },
                 [&](const plan::Match&) { return dropped("it is in no match of the pattern"); },
                 [&](const plan::Unnest&) { return dropped("its array is empty"); },
                 [](const auto&) { return Key(); }},
      query.plan.nodes[node].operation);
}

}  // namespace

Finding::Key no_partner(const sql::BoundQuery& query, std::size_t node) {
  std::string lack = "it found no partner";
  const char* separator = " with ";
  std::vector<std::string> terms = written_terms(query.text, terms_of_on(query.notes.nodes[node]));
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  for (const std::string& term : terms) lack += std::exchange(separator, ", and with ") + term;
  return {Kind::unmatched, view_of(query, node).name, "", lack};
}

WhyNot::WhyNot(sql::BoundQuery& query, std::string_view view, std::string_view condition,
               Findings& findings)
    : query_(query),
      findings_(findings),
      view_(find_view(query.plan, view)),
      nodes_(query.plan.nodes.size()) {
  sql::read_sql(condition, [&] {
    const auto& columns = query.notes.streams[view_.index].relation.columns;
    plan_probes(sql::bind_condition(condition, view_.name, columns, query.catalog, condition_),
                condition);
  });
}

void WhyNot::plan_probes(const sql::BoundExprs& terms, std::string_view condition) {
  const Candidates candidates = carry_terms(query_, view_, terms);
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const NodeCandidates& own = candidates.nodes[index];
    if (!own.inner) continue;
    Node& node = nodes_[index];
    const Stream& view = view_of(query_, index);
    node.view = view.name;
    node.test = compile_by_place(own.inner);
    node.closed_at = own.closed_at;
    if (view.time_column >= 0) node.range = range_of(*own.inner, view.time_column);
    add_entries(index, own);
    plan_filters(index);
  }

  sql::BoundExprs carried{sql::make_boolean(true, 0)};
  sql::BoundExprs others;
  for (std::size_t i = 0; i < terms.size(); ++i)
    (candidates.reaches_table[i] ? carried : others).push_back(terms[i]);
  sql::BoundExprs columns;
  for (const sql::RelationColumn& column : query_.notes.streams[view_.index].relation.columns)
    columns.push_back(sql::column_at(columns.size(), column.type));
  carried_ = compile_by_place(all_of(carried));
  others_.emplace(sql::QueryText{std::string(condition), query_.text.dialect}, others,
                  sql::RowLayout(columns), columns, view_.columns);
}

void WhyNot::plan_filters(std::size_t node) {
  const sql::NodeNotes& notes = query_.notes.nodes[node];
  const auto plan = [&](std::optional<FailedTerms>& tests, const sql::BoundExprs& conditions) {
    sql::BoundExprs terms;
    for (const sql::BoundExprPtr& condition : conditions) split_conjuncts(condition, terms);
    if (!terms.empty())
      tests.emplace(query_.text, terms, *notes.layout, notes.columns, fields_of(query_, node));
  };
  Node& own = nodes_[node];
  plan(own.filter, notes.filters);
  plan(own.where, {notes.conditions.end() - notes.conditions_of_where, notes.conditions.end()});
  if (own.where) own.on = sql::ExprCompiler().compile_all_of(terms_of_on(notes), *notes.layout);
}

void WhyNot::add_entries(std::size_t node, const NodeCandidates& candidates) {
  const plan::PlanNode& planned = query_.plan.nodes[node];
  if (std::holds_alternative<plan::Select>(planned.operation) ||
      std::holds_alternative<plan::Union>(planned.operation))
    return;
  for (std::size_t port = 0; port < planned.inputs.size(); ++port) {
    const std::size_t input = planned.inputs[port];
    Entry& entry = entries_.emplace_back(Entry{node,
                                               port,
                                               compile_by_place(candidates.inputs[port]),
                                               {fields_of(query_, input)},
                                               meaning_of_unused(query_, node, port)});
    nodes_[node].entries.push_back(&entry);
    nodes_[input].readers.push_back(&entry);
  }
}

std::vector<TimeRange> WhyNot::table_ranges() const {
  std::vector<TimeRange> ranges;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].test && query_.plan.nodes[node].inputs.empty() && !is_lookup(node))
      ranges.push_back(nodes_[node].range);
  }
  return ranges;
}

void WhyNot::watch(engine::Executor& executor, bool is_at_start) {
  executor_ = &executor;
  is_at_start_ = is_at_start;
  saw_start_ |= is_at_start;
  executor.context().probe = this;
  executor.show_outranked_rows();
  for (Entry& entry : entries_) {
    const plan::PlanNode& node = query_.plan.nodes[entry.node];
    entry.held.emplace(executor.context().ancestry,
                       query_.plan.nodes[node.inputs[entry.port]].types,
                       !std::holds_alternative<plan::Window>(node.operation));
  }
}

}  // namespace hw::questions
