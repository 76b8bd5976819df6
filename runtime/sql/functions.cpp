#include "runtime/sql/functions.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "runtime/sql/aggregates.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/sql/over.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/sql/window_spec.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

// The arguments and the result have one type.
BoundExprPtr bind_choice(const FunctionCall& call) {
  BoundExprs children = call.arguments(1, kMaxTokens);
  const Type type = unify(children, call.name());
  const ExprKind kind = call.name() == "coalesce"   ? ExprKind::coalesce
                        : call.name() == "greatest" ? ExprKind::greatest
                                                    : ExprKind::least;
  return make_expr(kind, type, children, call.location());
}

BoundExprPtr bind_null_if(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, 2);
  const BoundExprPtr kept = default_to_text(arguments[0]);
  BoundExprPtr choice = make_expr(ExprKind::case_when, kept->type,
                                  {compare("=", arguments[0], arguments[1], call.location()),
                                   make_constant(kept->type, {}, call.location()), kept},
                                  call.location());
  if (kept->type != Type::bigint || arguments[1]->type != Type::real) return choice;
  // PostgreSQL gives the type in which the two were compared.
  return amended(choice, [](BoundExpr& expr) { expr.facts.is_fractional_in_postgres = true; });
}

BoundExprPtr bind_extract(const FunctionCall& call) {
  const bool truncates = call.name() == "date_trunc";
  return bind_calendar(truncates ? "date_trunc" : "extract", call.arguments(2, truncates ? 3 : 2),
                       call.settings(), call.location());
}

BoundExprPtr bind_to_char(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, 2);
  return bind_time_text("to_char", arguments[0], arguments[1], call.settings());
}

BoundExprPtr bind_to_timestamp(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(1, 2);
  return arguments.size() == 1
             ? call.call("to_timestamp", arguments)
             : bind_time_text(kReadTime, arguments[0], arguments[1], call.settings());
}

BoundExprPtr bind_json_path(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, kMaxArguments);
  return follow_path(arguments[0], std::span(arguments).subspan(1), call.name().ends_with("_text"));
}

// As in PostgreSQL, the array_length of an empty array is NULL.
BoundExprPtr bind_array_length(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(1, call.name() == "cardinality" ? 1 : 2);
  if (container_of(arguments[0]->type) != Container::array ||
      (arguments.size() == 2 && !same_expr(*arguments[1], *make_integer(1, 0)))) {
    refuse(call.location(), "{} counts the elements of an array; for JSON, write json_array_length",
           call.name());
  }
  BoundExprPtr count = call.call("json_array_length", {arguments[0]});
  if (call.name() == "cardinality") return count;
  return make_case({call.call("<", {make_integer(0, call.location()), count}), count,
                    make_null(call.location())},
                   call.name(), call.location());
}

BoundExprPtr bind_pi(const FunctionCall& call) {
  call.expect_arguments(0, 0);
  return make_constant(Type::real, {.type = Type::real, .real = std::numbers::pi}, call.location());
}

constexpr SpecialFunction kFunctions[] = {
    {"coalesce greatest least", bind_choice},
    {"nullif", bind_null_if},
    {"extract date_part date_trunc", bind_extract},
    {"timezone", bind_at_time_zone},
    {"to_char", bind_to_char},
    {"to_timestamp", bind_to_timestamp},
    {"concat", bind_concat},
    {"concat_ws", bind_concat_with_separator},
    {"substring", bind_substring},
    {"regexp_like regexp_replace regexp_count regexp_instr regexp_substr regexp_extract "
     "regexp_match "
     "regexp_split_to_array",
     bind_regex_function},
    {"json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text",
     bind_json_path},
    {"cardinality array_length", bind_array_length},
    {"pi", bind_pi},
};

const SpecialFunction* find_special(std::span<const SpecialFunction> table, std::string_view name) {
  const auto found =
      std::ranges::find_if(table, [&](auto& one) { return is_among(name, one.names); });
  return found == table.end() ? nullptr : &*found;
}

BoundExprPtr bind_scalar(const FunctionCall& call) {
  if (const auto function = find_user_function(call)) {
    BoundExpr made{.kind = ExprKind::user_call,
                   .location = call.location(),
                   .children = call.binder.bind_all(call.written.operands),
                   .text = call.name(),
                   .function = function};
    type_user_call(made);
    return make_expr(std::move(made));
  }
  const SpecialFunction* special =
      call.binder.is_flink() ? find_special(flink_functions(), call.name()) : nullptr;
  if (special == nullptr) special = find_special(kFunctions, call.name());
  if (special != nullptr) return special->bind(call);
  if (!is_builtin(call.name())) refuse_unknown_function(call, kFunctions);
  return call.call(call.name(), call.binder.bind_all(call.written.operands));
}

void refuse_clauses(const FunctionCall& call) {
  const tree::Call& details = *call.written.call;
  const std::string_view clause = details.is_distinct         ? "DISTINCT"
                                  : details.has_star          ? "*"
                                  : details.filter != nullptr ? "FILTER"
                                  : !details.order.empty()    ? "ORDER BY"
                                  : details.ignores_nulls     ? "IGNORE NULLS"
                                                              : "";
  if (clause.empty()) return;
  refuse(call.location(), "{} is not an aggregate, and takes no {}; remove it", call.name(),
         clause);
}

}  // namespace

void FunctionCall::expect_arguments(std::size_t least, std::size_t most) const {
  const std::size_t count = written.operands.size();
  if (count >= least && count <= most) return;
  refuse(location(), "{} takes {}{} argument{}, not {}", name(), least,
         most == kMaxTokens ? " or more"
         : most > least     ? fmt::format(" to {}", most)
                            : "",
         most == 1 ? "" : "s", count);
}

BoundExprs FunctionCall::arguments(std::size_t least, std::size_t most) const {
  expect_arguments(least, most);
  return binder.bind_all(written.operands);
}

BoundExprPtr FunctionCall::call(std::string_view function, BoundExprs arguments) const {
  return sql::call(function, std::move(arguments), location());
}

std::shared_ptr<const UserFunction> find_user_function(const FunctionCall& call) {
  // These four are words of PostgreSQL's grammar, and so keep their meaning.
  if (call.written.call->is_syntax || is_among(call.name(), "coalesce greatest least nullif"))
    return nullptr;
  std::shared_ptr<const UserFunction> found;
  for (const auto& function : call.binder.catalog.functions) {
    if (function->name == call.name()) found = function;
  }
  return found;
}

void type_user_call(BoundExpr& call) {
  const std::vector<Type>& types = call.function->argument_types;
  if (call.children.size() != types.size()) {
    refuse(call.location, "{} takes {} argument{}, not {}", call.text, types.size(),
           types.size() == 1 ? "" : "s", call.children.size());
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    BoundExprPtr& argument = call.children[i];
    if (types[i] == Type::text && is_stored_as_json(argument->type))
      argument = retyped(argument, Type::text);
    argument = coerce(argument, types[i], call.text);
  }
  call.type = call.function->result_type;
}

BoundExprPtr bind_call(const Binder& binder, const tree::Expr& written) {
  const FunctionCall call{binder, written};
  const auto function = find_user_function(call);
  if (!function && is_group_window_function(call.name())) return bind_group_window_column(call);
  if (written.call->over != nullptr || (!function && needs_over(call.name())))
    return bind_over(call);
  if (is_aggregate(call)) return bind_aggregate(call);
  BoundExprPtr scalar = bind_scalar(call);
  refuse_clauses(call);
  return scalar;
}

}  // namespace hw::sql
