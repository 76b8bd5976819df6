#include "runtime/sql/typing.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/expr/calendar.hpp"
#include "runtime/expr/make.hpp"
#include "runtime/sql/decimals.hpp"
#include "runtime/sql/interval_days.hpp"
#include "runtime/sql/time_literals.hpp"

namespace hw::sql {
namespace {

bool has_no_type_yet(const BoundExpr& bound) {
  return bound.type == Type::null || bound.is_untyped;
}

// Runs a function on constants. If it fails, gives null and sets `problem`.
BoundExprPtr evaluate(const Builtin& function, Type type, const BoundExprs& constants,
                      SqlLocation location, std::string& problem) {
  expr::Children children;
  for (const BoundExprPtr& constant : constants) {
    children.push_back(expr::constant(stored_type(constant->type), constant->value()));
  }
  const ExpressionPtr expression = expr::call(function, type, std::move(children));
  Failures failures;
  const ColumnView result = expression->evaluate({{}, 1}, first_rows(1), failures);
  if (failures.empty()) return make_constant(type, result.value(0), location);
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

Type without_digits(Type type) { return is_decimal(type) ? Type::decimal : type; }

const Builtin* find_cast(Type from, Type to) {
  return find_builtin("cast", {without_digits(from)}, without_digits(to));
}

// Whether every value of one exact type is a value of the other.
bool widens(Type from, Type to) {
  const Digits digits = from == Type::bigint ? Digits{19, 0} : digits_of(from);
  return is_decimal(to) && digits.is_valid() && digits.whole() <= digits_of(to).whole() &&
         digits.scale <= digits_of(to).scale;
}

// Null unless one of the two types is stored as JSON, and the cast takes more than a built-in.
BoundExprPtr cast_json(const BoundExprPtr& bound, Type type, SqlLocation location) {
  if (bound->type == Type::text && type != kJson && is_stored_as_json(type)) {
    return retyped(cast(bound, kJson, location), type);
  }
  if (!is_stored_as_json(bound->type)) return nullptr;
  if (stored_type(type) == Type::text) return retyped(bound, type);
  return bound->type == kJson ? cast(call(kJsonAsText, {bound}, location), type, location)
                              : nullptr;
}

// The cost of coercing an argument to `type`, for choosing among overloads. Absent if it cannot be
// coerced.
std::optional<int> distance(const BoundExprPtr& argument, Type type) {
  constexpr int kUnreadable = 1000;  // wins only if nothing else fits, for its error
  const Type own = argument->type;
  if (own == type || own == Type::null) return 0;
  const bool is_exact = own == Type::bigint || is_decimal(own) || !argument->written_digits.empty();
  if (is_exact && (type == Type::real || is_decimal(type))) return 1;
  if (!argument->is_untyped) {
    return type == kJson && stored_type(own) == Type::text ? std::optional(1) : std::nullopt;
  }
  const Builtin* reader = find_cast(Type::text, type);
  if (reader == nullptr) return std::nullopt;
  std::string problem;
  return evaluate(*reader, type, {argument}, 0, problem) ? 1 : kUnreadable;
}

// call_on_decimals chooses the overloads for decimals.
bool is_overload(const Builtin& function, std::string_view name) {
  return function.name == name && function.parameters[0] != Type::decimal;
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
    if (!is_overload(function, name)) continue;
    known += (known.empty() ? "" : " or ") + signature(function.parameters);
  }
  refuse(location, "{} cannot take {}; give it {}, with CAST if need be", name, signature(given),
         known);
}

}  // namespace

const Builtin* find_builtin(std::string_view name, const std::vector<Type>& parameters,
                            std::optional<Type> result) {
  const auto found = std::ranges::find_if(builtins(), [&](const Builtin& function) {
    return function.name == name && function.parameters == parameters &&
           function.result == result.value_or(function.result);
  });
  return found == builtins().end() ? nullptr : &*found;
}

BoundExprPtr apply_builtin(const Builtin& function, const BoundExprs& arguments, Type type,
                           SqlLocation location) {
  const auto is_constant = [](const BoundExprPtr& bound) {
    return bound->kind == ExprKind::constant;
  };
  const bool is_cast = function.name == "cast";
  BoundExprPtr made = make_expr({.kind = ExprKind::builtin,
                                 .type = type,
                                 .location = location,
                                 .children = arguments,
                                 .text = std::string(function.name),
                                 .builtin = &function});
  // Text results are not folded, as a few bytes of SQL can make megabytes of them.
  if (std::ranges::all_of(arguments, is_constant) &&
      (!has_offsets(stored_type(type)) || is_decimal(type) ||
       (is_cast && arguments[0]->type != Type::bytes))) {
    std::string problem;
    if (const BoundExprPtr value = evaluate(function, type, arguments, location, problem)) {
      return folded(made, value);
    }
    // A literal that cannot be read is refused now. Any other failure rejects the rows that reach
    // it.
    if (is_cast && arguments[0]->is_untyped) refuse(arguments[0]->location, "{}", problem);
  }
  if (!is_cast || !widens(arguments[0]->type, type)) return made;
  return amended(made, [&](BoundExpr& safe) { safe.can_fail = arguments[0]->can_fail; });
}

BoundExprPtr retyped(const BoundExprPtr& bound, Type type) {
  if (bound->kind == ExprKind::constant)
    return make_constant(type, bound->value(), bound->location);
  if (bound->type == type) return bound;
  return make_expr({.kind = ExprKind::builtin,
                    .type = type,
                    .location = bound->location,
                    .children = {bound},
                    .text = std::string(kRetype)});
}

BoundExprPtr cast(const BoundExprPtr& bound, Type type, SqlLocation location) {
  if (bound->type == type && !bound->is_untyped) return bound;
  if (bound->type == type || bound->is_null)
    return make_constant(type, bound->value(), bound->location);
  if (BoundExprPtr made = cast_json(bound, type, location)) return made;
  if (is_decimal(type) && bound->type == Type::real) {
    if (const BoundExprPtr exact = as_decimal(bound)) return cast(exact, type, location);
  }
  const Builtin* function = find_cast(bound->type, type);
  if (function == nullptr) {
    const auto is_time = [](Type one) { return one == Type::timestamp || one == kInterval; };
    refuse(location, "{} cannot be cast to {}; {}", sql_name(bound->type), sql_name(type),
           is_time(type) || is_time(bound->type)
               ? "use to_timestamp(seconds), n * INTERVAL '1 second' or extract(epoch FROM x)"
               : "use CASE, or go through TEXT");
  }
  return apply_builtin(*function, {bound}, type, location);
}

BoundExprPtr coerce(const BoundExprPtr& bound, Type type, std::string_view needed_by) {
  if (!distance(bound, type)) {
    refuse(bound->location, "{} needs {} here, not {}; {}", needed_by, sql_name(type),
           sql_name(bound->type), type == Type::boolean ? "write a comparison" : "use CAST");
  }
  return cast(bound, type, bound->location);
}

BoundExprPtr assign(const BoundExprPtr& bound, Type type, std::string_view column) {
  const auto is_number = [](Type one) {
    return one == Type::bigint || one == Type::real || is_decimal(one);
  };
  const bool are_alike = (is_number(bound->type) && is_number(type)) ||
                         (is_stored_as_json(bound->type) && is_stored_as_json(type));
  return are_alike ? cast(bound, type, bound->location)
                   : coerce(bound, type, fmt::format("the column {}", column));
}

BoundExprPtr default_to_text(const BoundExprPtr& bound) {
  return has_no_type_yet(*bound) ? cast(bound, Type::text, bound->location) : bound;
}

Type unify(BoundExprs& exprs, std::string_view needed_by) {
  Type type = Type::null;
  for (const BoundExprPtr& bound : exprs) {
    if (has_no_type_yet(*bound)) continue;
    const bool is_exact = type == Type::bigint || is_decimal(type);
    if (type == Type::null || (is_exact && bound->type == Type::real)) type = bound->type;
  }
  type = common_decimal(exprs).value_or(type == Type::null ? Type::text : type);
  for (BoundExprPtr& bound : exprs) bound = coerce(bound, type, needed_by);
  match_local_times(exprs);
  return type;
}

BoundExprPtr call(std::string_view name, BoundExprs arguments, SqlLocation location) {
  if (BoundExprPtr exact = call_on_decimals(name, arguments, location)) return exact;
  const Builtin* best = nullptr;
  int least = 0;
  for (const Builtin& function : builtins()) {
    if (!is_overload(function, name)) continue;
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
  return apply_builtin(*best, arguments, best->result, location);
}

bool is_builtin(std::string_view name) {
  return name != "cast" && name.find(' ') == name.npos &&
         std::any_of(builtins().begin(), builtins().end(),
                     [&](const Builtin& known) { return known.name == name; });
}

BoundExprPtr make_case(BoundExprs branches, std::string_view needed_by, SqlLocation location) {
  BoundExprs values;
  for (std::size_t i = 1; i < branches.size(); i += 2) values.push_back(branches[i]);
  values.push_back(branches.back());
  const Type type = unify(values, needed_by);
  for (std::size_t i = 1; i < branches.size(); i += 2) branches[i] = values[i / 2];
  branches.back() = values.back();
  return make_expr(ExprKind::case_when, type, std::move(branches), location);
}

BoundExprPtr make_coalesce(BoundExprs values, SqlLocation location) {
  const Type type = unify(values, "coalesce");
  return make_expr(ExprKind::coalesce, type, std::move(values), location);
}

BoundExprPtr try_or_null(const BoundExprPtr& bound) {
  return bound->can_fail ? make_expr(ExprKind::try_or_null, bound->type, {bound}, bound->location)
                         : bound;
}

BoundExprPtr negate(const BoundExprPtr& condition) {
  return call("not", {coerce(condition, Type::boolean, "NOT")}, condition->location);
}

BoundExprPtr is_null(const BoundExprPtr& bound) {
  return make_expr(ExprKind::is_null, Type::boolean, {default_to_text(bound)}, bound->location);
}

BoundExprPtr make_null(SqlLocation location) { return make_constant(Type::null, {}, location); }

BoundExprPtr make_integer(std::int64_t value, SqlLocation location) {
  return make_constant(Type::bigint, {Type::bigint, value}, location);
}

BoundExprPtr make_interval(Duration length, SqlLocation location) {
  return make_constant(kInterval, {Type::bigint, length}, location);
}

BoundExprPtr make_boolean(bool value, SqlLocation location) {
  return make_constant(Type::boolean, {Type::boolean, value ? 1 : 0}, location);
}

BoundExprPtr make_text(std::string_view text, SqlLocation location) {
  return make_constant(Type::text, {.type = Type::text, .bytes = text}, location);
}

}  // namespace hw::sql
