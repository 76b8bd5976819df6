#include "runtime/sql/select.hpp"

#include "runtime/sql/lag.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// As PostgreSQL names a column that has no AS. Empty where it would say "?column?".
std::string_view implied_name(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return name_of(*node.column_ref->fields[node.column_ref->n_fields - 1]);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return name_of(*node.func_call->funcname[node.func_call->n_funcname - 1]);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return implied_name(*node.type_cast->arg);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return "coalesce";
    default:
      return {};
  }
}

}  // namespace

Select::Select(Catalog& catalog, const PgQuery__SelectStmt& written, Place place)
    : place_(place_of(written.base, place)) {
  allow_only(written.base,
             {"target_list", "from_clause", "where_clause", "group_clause", "having_clause",
              "window_clause", "with_clause"},
             place_);
  if (written.n_target_list == 0) refuse(place_, "SELECT needs at least one column");
  if (written.n_from_clause == 0) refuse(place_, "SELECT needs a FROM; name a table or a view");
  source_ = bind_from(catalog, {written.from_clause, written.n_from_clause});
  const Binder binder{
      source_.scope, catalog.functions, {written.window_clause, written.n_window_clause}};
  const auto counted = [&](const TermPtr& term) {
    catalog.draft.spend(term->size, term->place);
    return term;
  };
  for (const Node* target : Nodes(written.target_list, written.n_target_list)) {
    bind_target(binder, *target->res_target);
    counted(columns_.back());
  }
  if (!binder.windows.empty() && find_distinct(columns_, Form::lag).empty()) {
    refuse(place_of(*binder.windows[0]), "no lag uses this WINDOW; remove it");
  }
  grouping_.where = bind_conjuncts(catalog, binder, written.where_clause, "WHERE");
  for (const Node* key : Nodes(written.group_clause, written.n_group_clause)) {
    grouping_.keys.push_back(counted(settle(bind_key(binder, *key))));
    for (const Form form : {Form::aggregate, Form::lag}) {
      forbid(form, grouping_.keys.back(), "GROUP BY");
    }
  }
  if (written.having_clause != nullptr) {
    grouping_.having =
        counted(coerce(binder.bind(*written.having_clause), Type::boolean, "HAVING"));
    forbid(Form::lag, grouping_.having, "HAVING");
  }
  const Terms aggregates = find_distinct(columns_, Form::aggregate);
  is_grouped_ = !grouping_.keys.empty() || !aggregates.empty() || grouping_.having;
  grouping_.place = !grouping_.keys.empty() ? place_of(*written.group_clause[0])
                    : !aggregates.empty()   ? aggregates[0]->place
                                            : place_;
}

void Select::bind_target(const Binder& binder, const PgQuery__ResTarget& target) {
  const Node& value = *target.val;
  const Nodes names = value.node_case == PG_QUERY__NODE__NODE_COLUMN_REF
                          ? Nodes(value.column_ref->fields, value.column_ref->n_fields)
                          : Nodes();
  if (names.empty() || names.size() > 2 || names.back()->node_case != PG_QUERY__NODE__NODE_A_STAR) {
    const std::string_view name = *target.name != '\0' ? target.name : implied_name(value);
    return add_column(
        name.empty() ? fmt::format("column{}", columns_.size() + 1) : std::string(name),
        binder.bind(value), target.location);
  }
  if (*target.name != '\0') refuse(target.location, "* cannot be renamed; remove AS");
  const std::string_view qualifier = names.size() == 2 ? name_of(*names[0]) : "";
  binder.check_qualifier(qualifier, target.location);
  for (const Name& name : binder.scope) {
    if (qualifier.empty() ? name.needs_qualifier : name.qualifier != qualifier) continue;
    Term term = *name.term;
    term.place = target.location;
    add_column(name.column, make_term(std::move(term)), target.location);
  }
}

void Select::add_column(std::string name, TermPtr term, Place place) {
  if (columns_.size() == kMaxColumns)
    refuse(place, "a stream may have up to {} columns", kMaxColumns);
  columns_.push_back(std::move(term));
  attributes_.push_back({.name = std::move(name), .place = place});
}

// A number is a place in the select list. A name is an alias only if FROM has no such column.
TermPtr Select::bind_key(const Binder& binder, const Node& key) const {
  const Place place = place_of(key);
  if (key.node_case == PG_QUERY__NODE__NODE_A_CONST) {
    const TermPtr ordinal = binder.bind(key);
    if (ordinal->type != Type::bigint || ordinal->number < 1 ||
        ordinal->number > std::ssize(columns_)) {
      refuse(place, "a constant in GROUP BY is a place in the select list, from 1 to {}",
             columns_.size());
    }
    return columns_[ordinal->number - 1];
  }
  if (key.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && key.column_ref->n_fields == 1) {
    const std::string_view name = implied_name(key);
    if (TermPtr column = binder.find_column("", name, place)) return column;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (attributes_[i].name == name) return columns_[i];
    }
  }
  return binder.bind(key);
}

Relation Select::plan(Draft& draft, std::uint32_t stream) const {
  if (!is_grouped_) refuse_ungrouped_windows(source_, nullptr);
  Flow flow = is_grouped_ ? plan_window(draft, stream, source_, grouping_, columns_)
                          : plan_source(draft, stream, source_, grouping_.where, columns_);
  plan_lags(flow, columns_);
  flow.finish(columns_);
  Relation relation{flow.node, attributes_, flow.is_lookup};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    relation.columns[i].type = columns_[i]->type;
    relation.columns[i].timing = flow.timing_of(*columns_[i]);
  }
  return relation;
}

}  // namespace hw::sql
