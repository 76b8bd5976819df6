#include "runtime/sql/functions.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "runtime/expr/calendar.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/lag.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

void check_zone(const Term& zone) {
  if (zone.is_value() && LocalClock::find(zone.text)) return;
  refuse(zone.place, "write a time zone's name here, in quotes, such as 'Europe/Berlin'");
}

TermPtr bind_calendar(Term call) {
  const bool truncates = call.text == "date_trunc";
  expect_arguments(call, 2, truncates ? 3 : 2);
  const Term& name = *call.parts[0];
  const bool of_interval = !truncates && call.parts[1]->type == kInterval;
  const std::optional<TimeField> field = find_time_field(name.is_value() ? name.text : "");
  const TimeField last = truncates     ? TimeField::year
                         : of_interval ? TimeField::day
                                       : TimeField::epoch;
  if (!field || (*field > last && (truncates || *field != TimeField::epoch))) {
    std::string known = of_interval ? "epoch, " : "";
    for (int i = 0; i < static_cast<int>(last); ++i) {
      known += fmt::format("{}, ", time_field_name(static_cast<TimeField>(i)));
    }
    refuse(name.place, "write one of these fields here: {}{}", known, time_field_name(last));
  }
  if (!of_interval) call.parts[1] = coerce(call.parts[1], Type::timestamp, call.text);
  if (call.parts.size() == 3) check_zone(*call.parts[2]);
  call.parts[0] = make_constant(Type::bigint, {Type::bigint, static_cast<int>(*field)}, name.place);
  return sql::call(truncates ? "date_trunc" : "extract", call.parts, call.place);
}

// Skips NULLs. It halves the list, so that the term stays shallow.
TermPtr concat(std::span<const TermPtr> parts, Place place) {
  if (parts.size() == 1) {
    return make_term(
        Form::coalesce, Type::text,
        {cast(parts[0], Type::text, place), make_constant(Type::text, {Type::text}, place)}, place);
  }
  const std::size_t half = parts.size() / 2;
  return call("||", {concat(parts.first(half), place), concat(parts.subspan(half), place)}, place);
}

// Puts the separator before each part that is not NULL, and then drops the first one.
TermPtr concat_with_separator(const Terms& arguments, Place place) {
  const TermPtr separator = coerce(arguments[0], Type::text, "concat_ws");
  Terms parts;
  for (const TermPtr& part : std::span(arguments).subspan(1)) {
    parts.push_back(call("||", {separator, cast(part, Type::text, place)}, place));
  }
  const TermPtr one = make_constant(Type::bigint, {Type::bigint, 1}, place);
  const TermPtr start = call("+", {call("length", {separator}, place), one}, place);
  return call("substring", {concat(parts, place), start}, place);
}

[[noreturn]] void refuse_unknown(const Binder& binder, std::string_view name, Place place) {
  if (name == "now" || name == "proctime" || name == "random" || name == "clock_timestamp") {
    refuse(place, "results depend on the rows alone, so there is no {}(); use a column", name);
  }
  if (name == "if" || name == "ifnull" || name == "nvl") {
    refuse(place, "there is no function {}; use CASE or coalesce", name);
  }
  std::vector<std::string_view> known = aggregate_names();
  known.insert(known.end(), {"concat", "concat_ws", "coalesce", "date_part", "lag"});
  for (const auto& function : binder.functions) known.push_back(function->name);
  for (const Builtin& function : builtins()) known.push_back(function.name);
  refuse(place, "there is no function {}{}", name,
         suggest(name, known, "; a program can add its own before it opens the pipeline"));
}

bool is_local_reading(const TermPtr& term) {
  return term->type == Type::timestamp &&
         (term->is_call("timezone") ||
          std::any_of(term->parts.begin(), term->parts.end(), is_local_reading));
}

// PostgreSQL would turn these from local time into an instant, which takes a second type of time.
void require_instant(const TermPtr& time, Place place) {
  if (time->form != Form::constant && !is_local_reading(time)) return;
  refuse(place,
         "AT TIME ZONE only gives the local reading of a column's instant; for local midnight "
         "write date_trunc('day', ts, 'Europe/Berlin'), and give a constant its offset");
}

TermPtr bind_scalar(const Binder& binder, const Term& written) {
  const std::string& name = written.text;
  if (name == "extract" || name == "date_part" || name == "date_trunc")
    return bind_calendar(written);
  if (name == "concat") {
    expect_arguments(written, 1, kMaxArguments);
    return concat(written.parts, written.place);
  }
  if (name == "concat_ws") {
    expect_arguments(written, 2, kMaxArguments);
    return concat_with_separator(written.parts, written.place);
  }
  if (name == "pi") {
    expect_arguments(written, 0, 0);
    return make_constant(Type::real, {.type = Type::real, .real = std::numbers::pi}, written.place);
  }
  if (name == "timezone" && !written.parts.empty()) check_zone(*written.parts[0]);
  if (name == "timezone" && written.parts.size() == 2)
    require_instant(written.parts[1], written.place);
  if (!is_builtin(name)) refuse_unknown(binder, name, written.place);
  return call(name, written.parts, written.place);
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

void expect_arguments(const Term& call, std::size_t least, std::size_t most) {
  if (call.parts.size() >= least && call.parts.size() <= most) return;
  refuse(call.place, "{} takes {}{} argument{}, not {}", call.text, least,
         most > least ? fmt::format(" to {}", most) : "", most == 1 ? "" : "s", call.parts.size());
}

void type_user_call(Term& call) {
  const std::vector<Type>& types = call.function->argument_types;
  expect_arguments(call, types.size(), types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    call.parts[i] = coerce(call.parts[i], types[i], call.text);
  }
  call.type = call.function->result_type;
}

TermPtr bind_call(const Binder& binder, const PgQuery__FuncCall& written) {
  Term call{.form = Form::user_call, .place = written.location};
  call.text = unqualified({written.funcname, written.n_funcname}, call.place);
  for (const auto& function : binder.functions) {
    // The grammar itself spells TRIM, EXTRACT and the like with a schema.
    if (function->name == call.text && written.n_funcname == 1) call.function = function;
  }
  if (!call.function && is_window_function(call.text)) {
    refuse(call.place, "windows belong in FROM; {}", kWindowAdvice);
  }
  const bool is_lag = call.text == "lag" && (written.over != nullptr || !call.function);
  if (written.over != nullptr && !is_lag) {
    refuse(call.place, "only lag can be used with OVER; for an aggregate, {}", kWindowAdvice);
  }
  call.parts = binder.bind_all({written.args, written.n_args});
  if (is_lag) return bind_lag(binder, written, call);
  const std::vector<std::string_view> aggregates = aggregate_names();
  if (call.function ? call.function->is_aggregate
                    : std::count(aggregates.begin(), aggregates.end(), call.text) > 0) {
    return bind_aggregate(binder, written, call);
  }
  TermPtr scalar = call.function ? nullptr : bind_scalar(binder, call);
  allow_only(written.base, {"funcname", "args", "funcformat"}, call.place);
  if (scalar) return scalar;
  type_user_call(call);
  return make_term(std::move(call));
}

}  // namespace hw::sql
