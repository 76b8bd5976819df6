#include "runtime/sql/functions.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "runtime/aggregates/builtin_aggregates.hpp"
#include "runtime/expr/calendar.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/lag.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

void check_zone(const BoundExpr& zone) {
  if (zone.is_value() && TimeZone::find(zone.text)) return;
  refuse(zone.location, "write a time zone's name here, in quotes, such as 'Europe/Berlin'");
}

// extract, date_part and date_trunc. The field's name is checked here, and passed on as a number.
BoundExprPtr bind_calendar(BoundExpr call) {
  const bool truncates = call.text == "date_trunc";
  expect_arguments(call, 2, truncates ? 3 : 2);
  const BoundExpr& name = *call.children[0];
  const bool of_interval = !truncates && call.children[1]->type == kInterval;
  const std::optional<TimeField> field = find_time_field(name.is_value() ? name.text : "");
  const TimeField last = truncates     ? TimeField::year
                         : of_interval ? TimeField::day
                                       : TimeField::epoch;
  if (!field || (*field > last && (truncates || *field != TimeField::epoch))) {
    std::string known = of_interval ? "epoch, " : "";
    for (int i = 0; i < static_cast<int>(last); ++i) {
      known += fmt::format("{}, ", time_field_name(static_cast<TimeField>(i)));
    }
    refuse(name.location, "write one of these fields here: {}{}", known, time_field_name(last));
  }
  if (!of_interval) call.children[1] = coerce(call.children[1], Type::timestamp, call.text);
  if (call.children.size() == 3) check_zone(*call.children[2]);
  call.children[0] =
      make_constant(Type::bigint, {Type::bigint, static_cast<int>(*field)}, name.location);
  return sql::call(truncates ? "date_trunc" : "extract", call.children, call.location);
}

// concat(), which skips NULLs, as a balanced tree of ||, so that its depth stays small.
BoundExprPtr concat(std::span<const BoundExprPtr> children, SqlLocation location) {
  if (children.size() == 1) {
    return make_expr(ExprKind::coalesce, Type::text,
                     {cast(children[0], Type::text, location),
                      make_constant(Type::text, {Type::text}, location)},
                     location);
  }
  const std::size_t half = children.size() / 2;
  return call("||",
              {concat(children.first(half), location), concat(children.subspan(half), location)},
              location);
}

// concat_ws(): puts the separator before each argument that is not NULL, and cuts the first
// separator off.
BoundExprPtr concat_with_separator(const BoundExprs& arguments, SqlLocation location) {
  const BoundExprPtr separator = coerce(arguments[0], Type::text, "concat_ws");
  BoundExprs children;
  for (const BoundExprPtr& part : std::span(arguments).subspan(1)) {
    children.push_back(call("||", {separator, cast(part, Type::text, location)}, location));
  }
  const BoundExprPtr one = make_constant(Type::bigint, {Type::bigint, 1}, location);
  const BoundExprPtr start = call("+", {call("length", {separator}, location), one}, location);
  return call("substring", {concat(children, location), start}, location);
}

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
  for (const auto& function : binder.functions) known.push_back(function->name);
  for (const Builtin& function : builtins()) known.push_back(function.name);
  refuse(location, "there is no function {}{}", name,
         suggest(name, known, "; a program can add its own before it opens the pipeline"));
}

bool is_local_time(const BoundExprPtr& expr) {
  return expr->type == Type::timestamp &&
         (expr->is_call("timezone") ||
          std::any_of(expr->children.begin(), expr->children.end(), is_local_time));
}

// Given a constant or a local time, AT TIME ZONE converts from local time to an instant in
// PostgreSQL. That needs a second timestamp type, so it is refused rather than given another
// meaning.
void require_instant(const BoundExprPtr& time, SqlLocation location) {
  if (time->kind != ExprKind::constant && !is_local_time(time)) return;
  refuse(location,
         "AT TIME ZONE only gives the local reading of a column's instant; for local midnight "
         "write date_trunc('day', ts, 'Europe/Berlin'), and give a constant its offset");
}

BoundExprPtr bind_scalar(const Binder& binder, const BoundExpr& written) {
  const std::string& name = written.text;
  if (name == "extract" || name == "date_part" || name == "date_trunc")
    return bind_calendar(written);
  if (name == "concat") {
    expect_arguments(written, 1, kMaxArguments);
    return concat(written.children, written.location);
  }
  if (name == "concat_ws") {
    expect_arguments(written, 2, kMaxArguments);
    return concat_with_separator(written.children, written.location);
  }
  if (name == "pi") {
    expect_arguments(written, 0, 0);
    return make_constant(Type::real, {.type = Type::real, .real = std::numbers::pi},
                         written.location);
  }
  if (name == "timezone" && !written.children.empty()) check_zone(*written.children[0]);
  if (name == "timezone" && written.children.size() == 2)
    require_instant(written.children[1], written.location);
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
  for (const auto& function : binder.functions) {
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
