#include "runtime/sql/functions.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "runtime/aggregates/builtin_aggregates.hpp"
#include "runtime/sql/lag.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

[[noreturn]] void refuse_unknown(const Binder& binder, std::string_view name,
                                 SqlLocation location) {
  if (name == "now" || name == "proctime" || name == "random" || name == "clock_timestamp") {
    refuse(location, "results depend on the rows alone, so there is no {}(); use a column", name);
  }
  if (name == "if" || name == "ifnull" || name == "nvl") {
    refuse(location, "there is no function {}; use CASE or coalesce", name);
  }
  std::vector<std::string_view> known;
  for (const AggregateFunction& function : builtin_aggregates()) {
    known.insert(known.end(), function.names.begin(), function.names.end());
  }
  known.insert(known.end(), {"concat", "concat_ws", "coalesce", "date_part", "lag"});
  for (const auto& function : binder.catalog.functions) known.push_back(function->name);
  for (const Builtin& function : builtins()) {
    if (is_builtin(function.name)) known.push_back(function.name);
  }
  refuse(location, "there is no function {}{}", name,
         suggest(name, known, "; a program can add its own before it opens the pipeline"));
}

BoundExprPtr bind_scalar(const Binder& binder, const BoundExpr& written) {
  const std::string& name = written.text;
  if (name == "extract" || name == "date_part" || name == "date_trunc") {
    return bind_calendar(written, binder.catalog.settings);
  }
  if (name == "timezone") return bind_at_time_zone(written);
  if (name == "concat") return bind_concat(written);
  if (name == "concat_ws") return bind_concat_with_separator(written);
  if (name == "substring") return bind_substring(written, binder.catalog.warnings);
  if (name == "pi") {
    expect_arguments(written, 0, 0);
    return make_constant(Type::real, {.type = Type::real, .real = std::numbers::pi},
                         written.location);
  }
  if (!is_builtin(name)) refuse_unknown(binder, name, written.location);
  return call(name, written.children, written.location);
}

// Other engines write GROUP BY tumble(...), and TUMBLE_START(...) for window_start.
bool is_window_function(std::string_view name) {
  const std::size_t cut = std::min(name.find('_'), name.size());
  const std::string_view stem = name.substr(0, cut);
  const std::string_view rest = name.substr(cut);
  return (stem == "tumble" || stem == "hop" || stem == "session") &&
         (rest.empty() || rest == "_start" || rest == "_end" || rest == "_rowtime");
}

}  // namespace

void expect_arguments(const BoundExpr& call, std::size_t least, std::size_t most) {
  if (call.children.size() >= least && call.children.size() <= most) return;
  refuse(call.location, "{} takes {}{} argument{}, not {}", call.text, least,
         most > least ? fmt::format(" to {}", most) : "", most == 1 ? "" : "s",
         call.children.size());
}

void type_user_call(BoundExpr& call) {
  const std::vector<Type>& types = call.function->argument_types;
  expect_arguments(call, types.size(), types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    call.children[i] = coerce(call.children[i], types[i], call.text);
  }
  call.type = call.function->result_type;
}

BoundExprPtr bind_call(const Binder& binder, const PgQuery__FuncCall& written) {
  BoundExpr call{.kind = ExprKind::user_call, .location = written.location};
  call.text = unqualified({written.funcname, written.n_funcname}, call.location);
  for (const auto& function : binder.catalog.functions) {
    // The grammar itself spells TRIM, EXTRACT and the like with a schema.
    if (function->name == call.text && written.n_funcname == 1) call.function = function;
  }
  if (!call.function && is_window_function(call.text)) {
    refuse(call.location, "windows belong in FROM; {}", kWindowAdvice);
  }
  const bool is_lag = call.text == "lag" && (written.over != nullptr || !call.function);
  if (written.over != nullptr && !is_lag) {
    refuse(call.location, "only lag can be used with OVER; for an aggregate, {}", kWindowAdvice);
  }
  call.children = binder.bind_all({written.args, written.n_args});
  if (is_lag) return bind_lag(binder, written, call);
  if (call.function ? call.function->is_aggregate : find_aggregate(call.text) != nullptr) {
    return bind_aggregate(binder, written, call);
  }
  BoundExprPtr scalar = call.function ? nullptr : bind_scalar(binder, call);
  allow_only(written.base, {"funcname", "args", "funcformat"}, call.location);
  if (scalar) return scalar;
  type_user_call(call);
  return make_expr(std::move(call));
}

}  // namespace hw::sql
