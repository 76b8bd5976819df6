#include "runtime/sql/typing.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/expr/calendar.hpp"
#include "runtime/expr/make.hpp"
#include "runtime/sql/interval_days.hpp"
#include "runtime/sql/time_literals.hpp"

namespace hw::sql {
namespace {

bool has_no_type_yet(const BoundExpr& bound) {
  return bound.type == Type::null || bound.is_untyped;
}

// Runs a function on constants. If it fails, gives null and sets `problem`.
BoundExprPtr evaluate(const Builtin& function, const BoundExprs& constants, SqlLocation location,
                      std::string& problem) {
  expr::Children children;
  for (const BoundExprPtr& constant : constants) {
    children.push_back(expr::constant(stored_type(constant->type), constant->value()));
  }
  const ExpressionPtr expression = expr::call(function, std::move(children));
  Failures failures;
  const ColumnView result = expression->evaluate({{}, 1}, first_rows(1), failures);
  if (failures.empty()) return make_constant(function.result, result.value(0), location);
  problem = failures.front().message;
  return nullptr;
}

// The constant that replaces a call, with what was known of the call.
BoundExprPtr folded(const BoundExprPtr& made, const BoundExprPtr& value) {
  const BoundExpr& argument = *made->children[0];
  if (argument.is_untyped && made->type == kInterval) return complete_interval(argument, value);
  if (argument.is_untyped && made->type == Type::timestamp) {
    return complete_timestamp(argument, value);
  }
  BoundExpr constant = *value;
  constant.facts = made->facts;
  if (made->type == kInterval && !value->is_null) {
    const BoundExprPtr days = days_of(made, {});
    constant.facts.days = days ? std::llround(days->real) : value->number / kDay;
  }
  return make_expr(std::move(constant));
}

BoundExprPtr apply(const Builtin& function, const BoundExprs& arguments, SqlLocation location) {
  const auto is_constant = [](const BoundExprPtr& bound) {
    return bound->kind == ExprKind::constant;
  };
  const bool is_cast = function.name == "cast";
  BoundExprPtr made = make_expr({.kind = ExprKind::builtin,
                                 .type = function.result,
                                 .location = location,
                                 .children = arguments,
                                 .text = std::string(function.name),
                                 .builtin = &function});
  // Text results are not folded, as a few bytes of SQL can make megabytes of them.
  if (std::all_of(arguments.begin(), arguments.end(), is_constant) &&
      (!has_offsets(function.result) || (is_cast && arguments[0]->type != Type::bytes))) {
    std::string problem;
    if (const BoundExprPtr value = evaluate(function, arguments, location, problem)) {
      return folded(made, value);
    }
    // A literal that cannot be read is refused now. Any other failure rejects the rows that reach
    // it.
    if (is_cast && arguments[0]->is_untyped) refuse(arguments[0]->location, "{}", problem);
  }
  return made;
}

const Builtin* find_cast(Type from, Type to) {
  for (const Builtin& function : builtins()) {
    if (function.name == "cast" && function.parameters == std::vector{from} &&
        function.result == to) {
      return &function;
    }
  }
  return nullptr;
}

// The cost of coercing an argument to `type`, for choosing among overloads. Absent if it cannot be
// coerced.
std::optional<int> distance(const BoundExprPtr& argument, Type type) {
  constexpr int kUnreadable = 1000;  // wins only if nothing else fits, for its error
  if (argument->type == type || argument->type == Type::null) return 0;
  if (argument->type == Type::bigint && type == Type::real) return 1;
  if (!argument->is_untyped) return std::nullopt;
  std::string problem;
  return evaluate(*find_cast(Type::text, type), {argument}, 0, problem) ? 1 : kUnreadable;
}

std::optional<int> distance(const BoundExprs& arguments, const Builtin& function) {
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

[[noreturn]] void refuse_arguments(std::string_view name, const BoundExprs& arguments,
                                   SqlLocation location) {
  std::vector<Type> given;
  for (const BoundExprPtr& argument : arguments) given.push_back(argument->type);
  std::string known;
  for (const Builtin& function : builtins()) {
    if (function.name != name) continue;
    known += (known.empty() ? "" : " or ") + signature(function.parameters);
  }
  refuse(location, "{} cannot take {}; give it {}, with CAST if need be", name, signature(given),
         known);
}

}  // namespace

BoundExprPtr cast(const BoundExprPtr& bound, Type type, SqlLocation location) {
  if (bound->type == type && !bound->is_untyped) return bound;
  if (bound->type == type || bound->is_null)
    return make_constant(type, bound->value(), bound->location);
  const Builtin* function = find_cast(bound->type, type);
  if (function == nullptr) {
    const auto is_time = [](Type one) { return one == Type::timestamp || one == kInterval; };
    refuse(location, "{} cannot be cast to {}; {}", sql_name(bound->type), sql_name(type),
           is_time(type) || is_time(bound->type)
               ? "use to_timestamp(seconds), n * INTERVAL '1 second' or extract(epoch FROM x)"
               : "use CASE, or go through TEXT");
  }
  return apply(*function, {bound}, location);
}

BoundExprPtr coerce(const BoundExprPtr& bound, Type type, std::string_view needed_by) {
  if (!distance(bound, type)) {
    refuse(bound->location, "{} needs {} here, not {}; {}", needed_by, sql_name(type),
           sql_name(bound->type), type == Type::boolean ? "write a comparison" : "use CAST");
  }
  return cast(bound, type, bound->location);
}

BoundExprPtr default_to_text(const BoundExprPtr& bound) {
  return has_no_type_yet(*bound) ? cast(bound, Type::text, bound->location) : bound;
}

Type unify(BoundExprs& exprs, std::string_view needed_by) {
  Type type = Type::null;
  for (const BoundExprPtr& bound : exprs) {
    if (has_no_type_yet(*bound)) continue;
    if (type == Type::null || (type == Type::bigint && bound->type == Type::real))
      type = bound->type;
  }
  if (type == Type::null) type = Type::text;
  for (BoundExprPtr& bound : exprs) bound = coerce(bound, type, needed_by);
  match_local_times(exprs);
  return type;
}

BoundExprPtr call(std::string_view name, BoundExprs arguments, SqlLocation location) {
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
  if (best == nullptr) refuse_arguments(name, arguments, location);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = coerce(arguments[i], best->parameters[i], name);
  }
  match_local_times(arguments);
  return apply(*best, arguments, location);
}

bool is_builtin(std::string_view name) {
  return name != "cast" && name != kIntervalDays &&
         std::any_of(builtins().begin(), builtins().end(),
                     [&](const Builtin& known) { return known.name == name; });
}

BoundExprPtr negate(const BoundExprPtr& condition) {
  return call("not", {coerce(condition, Type::boolean, "NOT")}, condition->location);
}

BoundExprPtr is_null(const BoundExprPtr& bound) {
  return make_expr(ExprKind::is_null, Type::boolean, {default_to_text(bound)}, bound->location);
}

BoundExprPtr make_boolean(bool value, SqlLocation location) {
  return make_constant(Type::boolean, {Type::boolean, value ? 1 : 0}, location);
}

BoundExprPtr make_text(std::string_view text, SqlLocation location) {
  return make_constant(Type::text, {.type = Type::text, .bytes = text}, location);
}

}  // namespace hw::sql
