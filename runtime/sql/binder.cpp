#include "runtime/sql/binder.hpp"

#include <algorithm>

#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

TermPtr bind_reference(const Binder& binder, const PgQuery__ColumnRef& reference) {
  const Nodes names(reference.fields, reference.n_fields);
  if (names.size() > 2 || names.back()->node_case != PG_QUERY__NODE__NODE_STRING) {
    refuse(reference.location, "write a column here, as name or stream.name");
  }
  return binder.bind_column(names.size() == 2 ? name_of(*names.front()) : "",
                            name_of(*names.back()), reference.location);
}

TermPtr bind_logic(const Binder& binder, const PgQuery__BoolExpr& logic) {
  Terms parts = binder.bind_all({logic.args, logic.n_args});
  if (logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR) return negate(parts[0]);
  const bool is_and = logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
  for (TermPtr& part : parts) part = coerce(part, Type::boolean, is_and ? "AND" : "OR");
  return make_term(is_and ? Form::all_of : Form::any_of, Type::boolean, parts, logic.location);
}

TermPtr bind_case(const Binder& binder, const PgQuery__CaseExpr& choice) {
  const TermPtr subject = choice.arg == nullptr ? nullptr : settle(binder.bind(*choice.arg));
  Terms conditions;
  Terms values;
  for (const Node* node : Nodes(choice.args, choice.n_args)) {
    const TermPtr test = binder.bind(*node->case_when->expr);
    conditions.push_back(subject ? compare("=", subject, test, test->place)
                                 : coerce(test, Type::boolean, "WHEN"));
    values.push_back(binder.bind(*node->case_when->result));
  }
  values.push_back(choice.defresult == nullptr ? make_constant(Type::null, {}, choice.location)
                                               : binder.bind(*choice.defresult));
  const Type type = unify(values, "CASE");
  Terms parts;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    parts.insert(parts.end(), {conditions[i], values[i]});
  }
  parts.push_back(values.back());
  return make_term(Form::choice, type, parts, choice.location);
}

TermPtr bind_alike(const Binder& binder, Form form, std::string_view name, Nodes nodes,
                   Place place) {
  Terms parts = binder.bind_all(nodes);
  const Type type = unify(parts, name);
  return make_term(form, type, parts, place);
}

TermPtr bind_truth_test(const Binder& binder, const PgQuery__BooleanTest& test) {
  // The tests come in pairs, each with its negation: TRUE, FALSE, UNKNOWN.
  const int index = test.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE;
  const TermPtr value = coerce(binder.bind(*test.arg), Type::boolean, "IS");
  const TermPtr holds =
      index / 2 == 2
          ? is_null(value)
          : make_term(Form::coalesce, Type::boolean,
                      {index / 2 == 0 ? value : negate(value), truth(false, test.location)},
                      test.location);
  return index % 2 == 0 ? holds : negate(holds);
}

std::string_view advice_for(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_SUB_LINK:
      return "a subquery can stand only in FROM; JOIN it, or LEFT JOIN it and test for NULL";
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return "results cannot depend on the clock or the session; use an event time, or put a "
             "column's name in double quotes";
    case PG_QUERY__NODE__NODE_PARAM_REF:
      return "parameters are not supported; write the value itself";
    case PG_QUERY__NODE__NODE_GROUPING_SET:
    case PG_QUERY__NODE__NODE_GROUPING_FUNC:
      return "ROLLUP, CUBE and GROUPING SETS are not supported; write a SELECT for each grouping, "
             "with UNION ALL between them";
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
      return "COLLATE is not supported; text is ordered by its bytes";
    case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR:
      return "this function takes no named arguments; give them in order";
    default:
      return "arrays, rows and other compound values are not supported; use separate columns";
  }
}

}  // namespace

TermPtr Binder::bind(const Node& node) const {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
      return bind_constant(*node.a_const);
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return bind_reference(*this, *node.column_ref);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return bind_cast(bind(*node.type_cast->arg), *node.type_cast->type_name, place_of(node));
    case PG_QUERY__NODE__NODE_A_EXPR:
      return bind_operator(*this, *node.a_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return bind_call(*this, *node.func_call);
    case PG_QUERY__NODE__NODE_BOOL_EXPR:
      return bind_logic(*this, *node.bool_expr);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return bind_case(*this, *node.case_expr);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return bind_alike(*this, Form::coalesce, "coalesce",
                        {node.coalesce_expr->args, node.coalesce_expr->n_args}, place_of(node));
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
      const bool is_least = node.min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
      return bind_alike(*this, is_least ? Form::least : Form::greatest,
                        is_least ? "least" : "greatest",
                        {node.min_max_expr->args, node.min_max_expr->n_args}, place_of(node));
    }
    case PG_QUERY__NODE__NODE_NULL_TEST: {
      const TermPtr test = is_null(bind(*node.null_test->arg));
      return node.null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NULL ? test
                                                                               : negate(test);
    }
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
      return bind_truth_test(*this, *node.boolean_test);
    default:
      refuse(place_of(node), "{}", advice_for(node));
  }
}

Terms Binder::bind_all(Nodes nodes) const {
  Terms terms;
  for (const Node* node : nodes) terms.push_back(bind(*node));
  return terms;
}

TermPtr Binder::find_column(std::string_view qualifier, std::string_view column,
                            Place place) const {
  const Name* found = nullptr;
  for (const Name& name : scope) {
    if (name.column != column) continue;
    if (qualifier.empty() ? name.needs_qualifier : name.qualifier != qualifier) continue;
    if (found != nullptr) {
      refuse(place, "more than one stream has a column {0}; write {1}.{0}, for example", column,
             name.qualifier.empty() ? found->qualifier : name.qualifier);
    }
    found = &name;
  }
  if (found == nullptr) return nullptr;
  Term term = *found->term;
  term.place = place;
  return make_term(std::move(term));
}

TermPtr Binder::bind_column(std::string_view qualifier, std::string_view column,
                            Place place) const {
  if (TermPtr term = find_column(qualifier, column, place)) return term;
  check_qualifier(qualifier, place);
  std::vector<std::string_view> known;
  std::string listed;
  for (const Name& name : scope) {
    if (!qualifier.empty() && name.qualifier != qualifier) continue;
    known.push_back(name.column);
    if (known.size() <= 12) listed += (listed.empty() ? "; there are " : ", ") + name.column;
    if (known.size() == 13) listed += " and more";
  }
  if (column == "window_start" || column == "window_end" || column == "window_time") {
    refuse(place, "there is no column {}; it comes from TUMBLE, HOP or SESSION in FROM", column);
  }
  refuse(place, "there is no column {}{}", column, suggest(column, known, listed));
}

void Binder::check_qualifier(std::string_view qualifier, Place place) const {
  std::vector<std::string_view> known;
  for (const Name& name : scope) known.push_back(name.qualifier);
  if (qualifier.empty() || std::find(known.begin(), known.end(), qualifier) != known.end()) return;
  refuse(place, "nothing in FROM is called {} here{}", qualifier,
         suggest(qualifier, known, "; use the stream's alias, if it has one"));
}

void forbid(Form form, const TermPtr& term, std::string_view clause) {
  if (!term->has(form)) return;
  const TermPtr found = find_distinct({term}, form).front();
  refuse(found->place, "{} cannot be used in {}; {}compute it in a subquery, and use its column",
         describe(*found), clause,
         form == Form::aggregate && clause == "WHERE" ? "use HAVING, or " : "");
}

}  // namespace hw::sql
