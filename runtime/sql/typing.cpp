#include "runtime/sql/typing.hpp"

#include <algorithm>

#include "runtime/expr/make.hpp"

namespace hw::sql {
namespace {

bool is_flexible(const Term& term) { return term.type == Type::null || term.is_untyped; }

// Gives nothing, and `problem`, if the call fails.
TermPtr evaluate(const Builtin& function, const Terms& constants, Place place,
                 std::string& problem) {
  expr::Parts parts;
  for (const TermPtr& constant : constants) {
    parts.push_back(expr::constant(stored_type(constant->type), constant->value()));
  }
  const ExpressionPtr expression = expr::call(function, std::move(parts));
  Failures failures;
  const ColumnView result = expression->evaluate({{}, 1}, first_rows(1), failures);
  if (failures.empty()) return make_constant(function.result, result.value(0), place);
  problem = failures.front().message;
  return nullptr;
}

TermPtr apply(const Builtin& function, Terms arguments, Place place) {
  const auto is_constant = [](const TermPtr& term) { return term->form == Form::constant; };
  const bool is_cast = function.name == "cast";
  // Text is left for later, as a few bytes of SQL can make megabytes of it.
  if (std::all_of(arguments.begin(), arguments.end(), is_constant) &&
      (!has_offsets(function.result) || (is_cast && arguments[0]->type != Type::bytes))) {
    std::string problem;
    if (TermPtr folded = evaluate(function, arguments, place, problem)) return folded;
    // Any other failure waits for a row that reaches it.
    if (is_cast && arguments[0]->is_untyped) refuse(arguments[0]->place, "{}", problem);
  }
  return make_term({.form = Form::builtin,
                    .type = function.result,
                    .place = place,
                    .parts = std::move(arguments),
                    .text = std::string(function.name),
                    .builtin = &function});
}

const Builtin* find_cast(Type from, Type to) {
  for (const Builtin& function : builtins()) {
    if (function.name == "cast" && function.parameters[0] == from && function.result == to) {
      return &function;
    }
  }
  return nullptr;
}

// How far an argument is from a parameter's type, if it can be coerced at all.
std::optional<int> distance(const TermPtr& argument, Type type) {
  constexpr int kUnreadable = 1000;  // chosen last, and then only for its message
  if (argument->type == type || argument->type == Type::null) return 0;
  if (argument->type == Type::bigint && type == Type::real) return 1;
  if (!argument->is_untyped) return std::nullopt;
  std::string problem;
  return evaluate(*find_cast(Type::text, type), {argument}, 0, problem) ? 1 : kUnreadable;
}

std::optional<int> distance(const Terms& arguments, const Builtin& function) {
  if (arguments.size() != function.parameters.size()) return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<int> one = distance(arguments[i], function.parameters[i]);
    if (!one) return std::nullopt;
    total += *one;
  }
  return total;
}

std::string signature(const std::vector<Type>& types) {
  std::string text;
  for (const Type type : types)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", sql_name(type));
  return fmt::format("({})", text);
}

[[noreturn]] void refuse_arguments(std::string_view name, const Terms& arguments, Place place) {
  std::vector<Type> given;
  for (const TermPtr& argument : arguments) given.push_back(argument->type);
  std::string known;
  for (const Builtin& function : builtins()) {
    if (function.name != name) continue;
    known += (known.empty() ? "" : " or ") + signature(function.parameters);
  }
  refuse(place, "{} cannot take {}; give it {}, with CAST if need be", name, signature(given),
         known);
}

}  // namespace

TermPtr cast(const TermPtr& term, Type type, Place place) {
  if (term->type == type && !term->is_untyped) return term;
  if (term->type == type || term->is_null) return make_constant(type, term->value(), term->place);
  const Builtin* function = find_cast(term->type, type);
  if (function == nullptr) {
    const auto is_time = [](Type one) { return one == Type::timestamp || one == kInterval; };
    refuse(place, "{} cannot be cast to {}; {}", sql_name(term->type), sql_name(type),
           is_time(type) || is_time(term->type)
               ? "use to_timestamp(seconds), n * INTERVAL '1 second' or extract(epoch FROM x)"
               : "use CASE, or go through TEXT");
  }
  return apply(*function, {term}, place);
}

TermPtr coerce(const TermPtr& term, Type type, std::string_view user) {
  if (!distance(term, type)) {
    refuse(term->place, "{} needs {} here, not {}; {}", user, sql_name(type), sql_name(term->type),
           type == Type::boolean ? "write a comparison" : "use CAST");
  }
  return cast(term, type, term->place);
}

TermPtr settle(const TermPtr& term) {
  return is_flexible(*term) ? cast(term, Type::text, term->place) : term;
}

Type unify(Terms& terms, std::string_view user) {
  Type type = Type::null;
  for (const TermPtr& term : terms) {
    if (is_flexible(*term)) continue;
    if (type == Type::null || (type == Type::bigint && term->type == Type::real)) type = term->type;
  }
  if (type == Type::null) type = Type::text;
  for (TermPtr& term : terms) term = coerce(term, type, user);
  return type;
}

TermPtr call(std::string_view name, Terms arguments, Place place) {
  const Builtin* best = nullptr;
  int least = 0;
  for (const Builtin& function : builtins()) {
    if (function.name != name) continue;
    const std::optional<int> total = distance(arguments, function);
    if (total && (best == nullptr || *total < least)) {
      best = &function;
      least = *total;
    }
  }
  if (best == nullptr) refuse_arguments(name, arguments, place);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = coerce(arguments[i], best->parameters[i], name);
  }
  return apply(*best, std::move(arguments), place);
}

bool is_builtin(std::string_view name) {
  return name != "cast" && std::any_of(builtins().begin(), builtins().end(),
                                       [&](const Builtin& known) { return known.name == name; });
}

TermPtr negate(const TermPtr& condition) {
  return call("not", {coerce(condition, Type::boolean, "NOT")}, condition->place);
}

TermPtr is_null(const TermPtr& term) {
  return make_term(Form::is_null, Type::boolean, {settle(term)}, term->place);
}

TermPtr truth(bool value, Place place) {
  return make_constant(Type::boolean, {Type::boolean, value ? 1 : 0}, place);
}

}  // namespace hw::sql
