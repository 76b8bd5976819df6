#include <algorithm>

#include "runtime/sql/select.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

void plan_with_queries(Catalog& catalog, const PgQuery__WithClause& clause) {
  allow_only(clause.base, {"ctes"}, clause.location);
  const auto outer = std::ssize(catalog.with_queries);
  for (const ParseNode* node : ParseNodes(clause.ctes, clause.n_ctes)) {
    const PgQuery__CommonTableExpr& query = *node->common_table_expr;
    // [NOT] MATERIALIZED is accepted and ignored: a WITH query is always computed once.
    allow_only(query.base, {"ctename", "aliascolnames", "ctequery", "ctematerialized"},
               query.location);
    if (std::any_of(catalog.with_queries.begin() + outer, catalog.with_queries.end(),
                    [&](const auto& known) { return known.first == query.ctename; })) {
      refuse(query.location, "this WITH names {} twice; rename one", query.ctename);
    }
    Relation relation = plan_stream(catalog, *query.ctequery, query.ctename, StreamRole::subquery,
                                    {query.aliascolnames, query.n_aliascolnames}, query.location);
    catalog.with_queries.emplace_back(query.ctename, std::move(relation));
  }
}

// Appends the query to `branches` or, if it is a UNION ALL, each of its SELECTs.
void bind_branches(Catalog& catalog, const PgQuery__SelectStmt& query, SqlLocation location,
                   std::vector<BoundSelect>& branches) {
  const std::size_t outer = catalog.with_queries.size();
  if (query.with_clause != nullptr) plan_with_queries(catalog, *query.with_clause);
  if (query.op == PG_QUERY__SET_OPERATION__SETOP_NONE) {
    branches.emplace_back(catalog, query, location);
  } else {
    const SqlLocation second = location_of(query.rarg->base, location);
    allow_only(query.base, {"op", "all", "larg", "rarg", "with_clause"}, second);
    if (query.op != PG_QUERY__SET_OPERATION__SETOP_UNION) {
      refuse(second, "INTERSECT and EXCEPT are not supported; write a JOIN or a LEFT JOIN");
    }
    if (query.all == 0) {
      refuse(second, "UNION would keep every row for ever to find repeats; write UNION ALL");
    }
    bind_branches(catalog, *query.larg, location, branches);
    bind_branches(catalog, *query.rarg, second, branches);
  }
  catalog.with_queries.resize(outer);
}

// Gives each column one type in all the branches.
void unify_branches(std::vector<BoundSelect>& branches) {
  const std::size_t width = branches.front().columns().size();
  for (BoundSelect& branch : branches) {
    if (branch.columns().size() == width) continue;
    refuse(branch.location(),
           "each SELECT of a UNION ALL needs {} columns, as the first has, not {}", width,
           branch.columns().size());
  }
  for (std::size_t column = 0; column < width; ++column) {
    BoundExprs exprs;
    for (BoundSelect& branch : branches) exprs.push_back(branch.columns()[column]);
    unify(exprs, "UNION ALL");
    for (std::size_t i = 0; i < exprs.size(); ++i) branches[i].columns()[column] = exprs[i];
  }
}

Relation plan_branches(PlanBuilder& builder, std::uint32_t stream,
                       const std::vector<BoundSelect>& branches) {
  Relation whole = branches.front().plan(builder, stream);
  if (branches.size() == 1) return whole;
  std::vector<std::size_t> inputs{whole.node};
  for (const BoundSelect& branch : std::span(branches).subspan(1)) {
    const Relation part = branch.plan(builder, stream);
    if (part.is_lookup != whole.is_lookup) {
      refuse(branch.location(),
             "UNION ALL cannot mix a stream with a lookup table, whose rows have no time; give "
             "both tables an event_time, or neither");
    }
    inputs.push_back(part.node);
    whole.lateness = whole.lateness.merged(part.lateness);
    for (std::size_t i = 0; i < whole.columns.size(); ++i) {
      whole.columns[i].timing = whole.columns[i].timing.merged(part.columns[i].timing);
      whole.columns[i].facts = whole.columns[i].facts.merged(part.columns[i].facts);
    }
  }
  whole.node = builder.add_node({plan::Union(), inputs, builder.node(whole.node).types, stream});
  builder.add_description(whole.node, fmt::format("union of these {} branches", inputs.size()));
  return whole;
}

}  // namespace

Relation plan_stream(Catalog& catalog, const ParseNode& query, std::string_view name,
                     StreamRole role, ParseNodes aliases, SqlLocation location) {
  if (query.node_case != PG_QUERY__NODE__NODE_SELECT_STMT) refuse(location, "write a SELECT here");
  std::vector<BoundSelect> branches;
  bind_branches(catalog, *query.select_stmt, location, branches);
  unify_branches(branches);
  const std::uint32_t stream = catalog.builder.add_stream(std::string(name), role, location);
  Relation relation = plan_branches(catalog.builder, stream, branches);
  rename_columns(relation.columns, aliases, location);
  catalog.builder.complete_stream(stream, relation);
  return relation;
}

void rename_columns(std::vector<RelationColumn>& columns, ParseNodes aliases,
                    SqlLocation location) {
  if (aliases.size() > columns.size()) {
    refuse(location, "{} names are given for {} columns; remove some", aliases.size(),
           columns.size());
  }
  for (std::size_t i = 0; i < aliases.size(); ++i) columns[i].name = name_of(*aliases[i]);
}

}  // namespace hw::sql
