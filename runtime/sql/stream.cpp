#include <algorithm>

#include "runtime/sql/select.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

void plan_with_queries(Catalog& catalog, const tree::NamedQueries& queries) {
  const auto outer = std::ssize(catalog.with_queries);
  for (const tree::NamedQuery& query : queries) {
    if (std::any_of(catalog.with_queries.begin() + outer, catalog.with_queries.end(),
                    [&](const auto& known) { return known.first == query.name.text; })) {
      refuse(query.name.location, "this WITH names {} twice; rename one", query.name.text);
    }
    Relation relation = plan_stream(catalog, query, StreamRole::subquery);
    catalog.with_queries.emplace_back(query.name.text, std::move(relation));
  }
}

// Appends the query to `branches` or, if it is a UNION ALL, each of its SELECTs.
void bind_branches(Catalog& catalog, const tree::Query& query, std::vector<BoundSelect>& branches) {
  const std::size_t outer = catalog.with_queries.size();
  plan_with_queries(catalog, query.with);
  if (query.select != nullptr) {
    branches.emplace_back(catalog, *query.select);
  } else {
    bind_branches(catalog, *query.left, branches);
    bind_branches(catalog, *query.right, branches);
  }
  catalog.with_queries.resize(outer);
}

// Puts the branch's values in the columns that are `named`, or in all, and NULL in the others.
void fill_columns(BoundSelect& branch, const std::vector<TypedName>& columns,
                  const tree::Names& named) {
  std::vector<std::size_t> places;
  for (const tree::Name& name : named) {
    const std::size_t before = places.size();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].name == name.text || columns[i].name.starts_with(name.text + '.'))
        places.push_back(i);
    }
    if (places.size() == before)
      refuse(name.location, "the table has no column {} to fill", name.text);
  }
  for (std::size_t i = 0; named.empty() && i < columns.size(); ++i) places.push_back(i);
  if (places.size() != branch.columns().size()) {
    refuse(branch.location(), "this INSERT fills {} columns, and its SELECT has {}", places.size(),
           branch.columns().size());
  }
  BoundExprs values(columns.size(), make_null(branch.location()));
  for (std::size_t i = 0; i < places.size(); ++i) values[places[i]] = branch.columns()[i];
  for (std::size_t i = 0; i < columns.size(); ++i)
    values[i] = assign(values[i], columns[i].type, columns[i].name);
  branch.set_columns(std::move(values), columns);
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
      whole.columns[i].rank.reset();
      whole.columns[i].facts = whole.columns[i].facts.merged(part.columns[i].facts);
    }
  }
  whole.node = builder.add_node({plan::Union(), inputs, builder.node(whole.node).types, stream});
  builder.add_description(whole.node, fmt::format("union of these {} branches", inputs.size()));
  return whole;
}

Relation add_stream(Catalog& catalog, const tree::NamedQuery& view, StreamRole role,
                    const std::vector<BoundSelect>& branches) {
  const SqlLocation location = view.name.location;
  const std::uint32_t stream = catalog.builder.add_stream(view.name.text, role, location);
  Relation relation = plan_branches(catalog.builder, stream, branches);
  if (role == StreamRole::output && !relation.processing_times.empty()) {
    catalog.warnings.add(location,
                         "the processing time {} has no value here, and is left out of the results",
                         relation.processing_times[0]);
  }
  rename_columns(relation.columns, view.columns, location);
  catalog.builder.complete_stream(stream, relation);
  return relation;
}

}  // namespace

Relation plan_stream(Catalog& catalog, const tree::NamedQuery& view, StreamRole role) {
  std::vector<BoundSelect> branches;
  bind_branches(catalog, *view.query, branches);
  unify_branches(branches);
  return add_stream(catalog, view, role, branches);
}

Relation plan_inserts(Catalog& catalog, const tree::CreateTable& table,
                      std::span<const tree::NamedQuery* const> inserts) {
  const std::vector<TypedName> columns = inserted_columns(catalog, table);
  std::vector<BoundSelect> branches;
  for (const tree::NamedQuery* insert : inserts) {
    const std::size_t first = branches.size();
    bind_branches(catalog, *insert->query, branches);
    for (BoundSelect& branch : std::span(branches).subspan(first))
      fill_columns(branch, columns, insert->columns);
  }
  return add_stream(catalog, {inserts[0]->name}, StreamRole::output, branches);
}

void rename_columns(std::vector<RelationColumn>& columns, const tree::Names& aliases,
                    SqlLocation location) {
  if (aliases.size() > columns.size()) {
    refuse(location, "{} names are given for {} columns; remove some", aliases.size(),
           columns.size());
  }
  for (std::size_t i = 0; i < aliases.size(); ++i) columns[i].name = aliases[i].text;
}

}  // namespace hw::sql
