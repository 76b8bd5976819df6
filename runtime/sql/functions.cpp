#include <algorithm>
#include <numbers>
#include <utility>

#include "runtime/expr/calendar.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/binder.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/tokens.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

using Kind = plan::Aggregate::Kind;

constexpr std::pair<std::string_view, Kind> kAggregates[] = {
    {"count", Kind::count},
    {"sum", Kind::sum},
    {"avg", Kind::avg},
    {"min", Kind::min},
    {"max", Kind::max},
    {"stddev", Kind::stddev_samp},
    {"stddev_samp", Kind::stddev_samp},
    {"stddev_pop", Kind::stddev_pop},
    {"variance", Kind::var_samp},
    {"var_samp", Kind::var_samp},
    {"var_pop", Kind::var_pop},
    {"bool_and", Kind::min},
    {"every", Kind::min},
    {"bool_or", Kind::max},
    {"first", Kind::first},
    {"first_value", Kind::first},
    {"last", Kind::last},
    {"last_value", Kind::last},
};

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

void type_aggregate(Term& call, Kind kind, bool has_star) {
  call.type = Type::bigint;
  if (kind == Kind::count && has_star) return;
  expect_arguments(call, 1, 1);
  TermPtr& argument = call.parts[0];
  const bool is_statistic = kind >= Kind::avg && kind <= Kind::var_pop;
  if (call.text.starts_with("bool_") || call.text == "every") {
    argument = coerce(argument, Type::boolean, call.text);
  } else if (is_statistic && argument->type == kInterval) {
    refuse(call.place, "{0} takes numbers; write {0}(extract(epoch FROM ...))", call.text);
  } else if ((is_statistic || kind == Kind::sum) && stored_type(argument->type) != Type::bigint) {
    argument = coerce(argument, Type::real, call.text);
  }
  argument = settle(argument);
  if (kind != Kind::count) call.type = is_statistic ? Type::real : argument->type;
  if (call.is_distinct && (kind == Kind::first || kind == Kind::last)) {
    refuse(call.place, "{} takes no DISTINCT; remove it", call.text);
  }
}

TermPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written, Term call,
                       Kind kind) {
  allow_only(written.base, {"funcname", "args", "agg_filter", "agg_star", "agg_distinct"},
             call.place);
  call.form = Form::aggregate;
  call.number = static_cast<int>(kind);
  call.is_distinct = written.agg_distinct != 0;
  if (kind == Kind::user) {
    type_user_call(call);
  } else {
    type_aggregate(call, kind, written.agg_star != 0);
  }
  if (written.agg_filter != nullptr) {
    const TermPtr filter = coerce(binder.bind(*written.agg_filter), Type::boolean, "FILTER");
    for (TermPtr& argument : call.parts) {
      if (!argument->can_fail) continue;
      argument = make_term(Form::choice, argument->type,
                           {filter, argument, make_constant(argument->type, {}, call.place)},
                           argument->place);
    }
    call.parts.push_back(filter);
    call.is_filtered = true;
  }
  for (const TermPtr& part : call.parts) {
    for (const Form form : {Form::aggregate, Form::lag}) forbid(form, part, "an aggregate");
  }
  return make_term(std::move(call));
}

struct Ordering {
  Nodes keys;
  Nodes order;
};

// A window may build on one that the WINDOW clause named before it.
Ordering resolve_window(const PgQuery__WindowDef& window, std::string_view base, Nodes named) {
  allow_only(window.base, {"name", "refname", "partition_clause", "order_clause"}, window.location);
  if ((window.frame_options & 1) != 0) {  // FRAMEOPTION_NONDEFAULT
    refuse(window.location, "lag takes no frame; remove ROWS, RANGE or GROUPS");
  }
  const Ordering own{{window.partition_clause, window.n_partition_clause},
                     {window.order_clause, window.n_order_clause}};
  if (base.empty()) return own;
  for (std::size_t i = 0; i < named.size(); ++i) {
    const PgQuery__WindowDef& other = *named[i]->window_def;
    if (other.name != base) continue;
    const Ordering inherited = resolve_window(other, other.refname, named.first(i));
    if (!own.keys.empty() || (!own.order.empty() && !inherited.order.empty())) {
      refuse(window.location, "this would override part of {}; write the window in full", base);
    }
    return {inherited.keys, own.order.empty() ? inherited.order : own.order};
  }
  refuse(window.location, "there is no window {0}; add WINDOW {0} AS (ORDER BY ...)", base);
}

TermPtr bind_lag(const Binder& binder, const PgQuery__FuncCall& written, const Term& call) {
  const Place place = call.place;
  allow_only(written.base, {"funcname", "args", "over"}, place);
  expect_arguments(call, 1, 3);
  if (call.parts.size() > 1 &&
      !same(*call.parts[1], *make_constant(Type::bigint, {Type::bigint, 1}, 0))) {
    refuse(call.parts[1]->place, "lag looks back 1 row; for more, take lag of a subquery's lag");
  }
  Ordering ordering;
  if (const PgQuery__WindowDef* over = written.over) {
    ordering =
        resolve_window(*over, *over->name != '\0' ? over->name : over->refname, binder.windows);
  }
  if (ordering.order.size() != 1) {
    refuse(place,
           "lag is ordered by one time column; write lag(x) OVER (PARTITION BY key ORDER BY ts)");
  }
  const PgQuery__SortBy& order = *ordering.order[0]->sort_by;
  const TermPtr time = binder.bind(*order.node);
  const bool ascends = order.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_ASC;
  allow_only(order.base, {"node", ascends ? "sortby_dir" : ""}, time->place);
  const Terms spec = Terms{time} + binder.bind_all(ordering.keys);

  const auto previous = [&](const TermPtr& value) {
    Terms parts = Terms{value} + spec;
    for (TermPtr& part : parts) {
      forbid(Form::lag, part, "lag");
      part = settle(part);
    }
    return make_term(Form::lag, parts[0]->type, parts, place);
  };
  if (call.parts.size() < 3) return previous(call.parts[0]);
  // The default stands for a missing row, not for a NULL in it; and a row's time is never NULL.
  Terms values{previous(call.parts[0]), call.parts[2]};
  const Type type = unify(values, "lag");
  return make_term(Form::choice, type, {is_null(previous(time)), values[1], values[0]}, place);
}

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

[[noreturn]] void refuse_unknown(const Binder& binder, std::string_view name, Place place) {
  if (name == "now" || name == "proctime" || name == "random" || name == "clock_timestamp") {
    refuse(place, "results depend on the rows alone, so there is no {}(); use a column", name);
  }
  if (name == "if" || name == "ifnull" || name == "nvl") {
    refuse(place, "there is no function {}; use CASE or coalesce", name);
  }
  std::vector<std::string_view> known{"concat", "coalesce", "date_part", "lag"};
  for (const auto& function : binder.functions) known.push_back(function->name);
  for (const auto& [aggregate, kind] : kAggregates) known.push_back(aggregate);
  for (const Builtin& function : builtins()) known.push_back(function.name);
  refuse(place, "there is no function {}{}", name,
         suggest(name, known, "; a program can add its own before it opens the pipeline"));
}

TermPtr bind_scalar(const Binder& binder, const Term& written) {
  const std::string& name = written.text;
  if (name == "extract" || name == "date_part" || name == "date_trunc")
    return bind_calendar(written);
  if (name == "concat") {
    expect_arguments(written, 1, kMaxArguments);
    return concat(written.parts, written.place);
  }
  if (name == "pi") {
    expect_arguments(written, 0, 0);
    return make_constant(Type::real, {.type = Type::real, .real = std::numbers::pi}, written.place);
  }
  if (name == "timezone" && !written.parts.empty()) check_zone(*written.parts[0]);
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
  if (call.function && call.function->is_aggregate) {
    return bind_aggregate(binder, written, call, Kind::user);
  }
  for (const auto& [name, kind] : kAggregates) {
    if (name == call.text && !call.function) return bind_aggregate(binder, written, call, kind);
  }
  TermPtr scalar = call.function ? nullptr : bind_scalar(binder, call);
  allow_only(written.base, {"funcname", "args", "funcformat"}, call.place);
  if (scalar) return scalar;
  type_user_call(call);
  return make_term(std::move(call));
}

}  // namespace hw::sql
