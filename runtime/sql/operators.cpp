#include <algorithm>

#include "runtime/sql/binder.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

TermPtr bind_symbol(std::string_view symbol, Terms operands, Place place) {
  if (operands.size() == 2) {
    for (const std::string_view comparison : {"=", "<>", "<", "<=", ">", ">="}) {
      if (symbol == comparison) return compare(symbol, operands[0], operands[1], place);
    }
  }
  const auto has = [&](Type type) {
    return operands[0]->type == type || operands[1]->type == type;
  };
  if (symbol == "||" && operands.size() == 2 && has(Type::text) && !has(Type::bytes)) {
    for (TermPtr& operand : operands) operand = cast(operand, Type::text, place);
  }
  if (symbol.find('~') != std::string_view::npos && operands.size() == 2) {
    refuse(place, "regular expressions are not supported; use LIKE or ILIKE");
  }
  if (!is_builtin(symbol)) {
    refuse(place, "there is no operator {}{}", symbol, symbol == "==" ? "; write =" : "");
  }
  return call(symbol, std::move(operands), place);
}

TermPtr not_distinct(const TermPtr& left, const TermPtr& right, Place place) {
  const TermPtr both_null =
      make_term(Form::all_of, Type::boolean, {is_null(left), is_null(right)}, place);
  return make_term(Form::coalesce, Type::boolean, {compare("=", left, right, place), both_null},
                   place);
}

TermPtr null_if(const TermPtr& value, const TermPtr& other, Place place) {
  const TermPtr kept = settle(value);
  return make_term(Form::choice, kept->type,
                   {compare("=", value, other, place), make_constant(kept->type, {}, place), kept},
                   place);
}

// The value, then the list.
TermPtr member_of(Terms terms, Place place) {
  unify(terms, "IN");
  Terms constants{terms.front()};
  Terms tests;
  for (const TermPtr& item : std::span(terms).subspan(1)) {
    if (item->is_value()) {
      constants.push_back(item);
    } else {
      tests.push_back(compare("=", terms.front(), item, place));
    }
  }
  if (constants.size() > 1) {
    tests.insert(tests.begin(), make_term(Form::in_list, Type::boolean, constants, place));
  }
  return tests.size() == 1 ? tests[0] : make_term(Form::any_of, Type::boolean, tests, place);
}

TermPtr between(const TermPtr& value, const TermPtr& low, const TermPtr& high, Place place) {
  return make_term(Form::all_of, Type::boolean,
                   {compare(">=", value, low, place), compare("<=", value, high, place)}, place);
}

TermPtr between_either_way(const Terms& terms, Place place) {
  return make_term(
      Form::any_of, Type::boolean,
      {between(terms[0], terms[1], terms[2], place), between(terms[0], terms[2], terms[1], place)},
      place);
}

TermPtr like(Terms operands, bool ignores_case, Place place) {
  for (TermPtr& operand : operands) operand = coerce(operand, Type::text, "LIKE");
  // Only a pattern that ends in a backslash can fail, and a filter that cannot is free to move.
  const bool is_safe = operands[1]->is_value() && !operands[1]->text.ends_with('\\');
  if (ignores_case) {
    for (TermPtr& operand : operands) operand = call("lower", {operand}, place);
  }
  TermPtr test = call("like", operands, place);
  if (!is_safe) return test;
  Term safe = *test;
  safe.can_fail = operands[0]->can_fail;
  return std::make_shared<const Term>(std::move(safe));
}

}  // namespace

TermPtr compare(std::string_view comparison, const TermPtr& left, const TermPtr& right,
                Place place) {
  Terms operands{left, right};
  unify(operands, fmt::format("the comparison with {}", describe(*left)));
  if (!comparison.starts_with('>')) return call(comparison, operands, place);
  return call(comparison == ">" ? "<" : "<=", {operands[1], operands[0]}, place);
}

TermPtr bind_operator(const Binder& binder, const PgQuery__AExpr& operation) {
  const Place place = operation.location;
  const std::string_view symbol = unqualified({operation.name, operation.n_name}, place);
  if (operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_SIMILAR) {
    refuse(place, "SIMILAR TO is not supported; use LIKE or ILIKE");
  }
  if (operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY ||
      operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL) {
    refuse(place, "ANY and ALL are not supported; write IN (a, b, ...), AND or OR");
  }
  Terms terms;
  if (operation.lexpr != nullptr) terms.push_back(binder.bind(*operation.lexpr));
  const bool has_list = operation.rexpr->node_case == PG_QUERY__NODE__NODE_LIST;
  terms =
      terms + binder.bind_all(has_list ? items_of(*operation.rexpr) : Nodes(&operation.rexpr, 1));

  const auto unless = [](bool negated, const TermPtr& test) {
    return negated ? negate(test) : test;
  };
  switch (operation.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
      return negate(not_distinct(terms[0], terms[1], place));
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT:
      return not_distinct(terms[0], terms[1], place);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF:
      return null_if(terms[0], terms[1], place);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN:
      return unless(symbol == "<>", member_of(terms, place));
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE:
      return unless(symbol.starts_with('!'), like(terms, symbol.ends_with('*'), place));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
      return unless(symbol.starts_with("NOT"), between(terms[0], terms[1], terms[2], place));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM:
      return unless(symbol.starts_with("NOT"), between_either_way(terms, place));
    default:
      return bind_symbol(symbol, terms, place);
  }
}

}  // namespace hw::sql
