#include <utility>

#include "runtime/sql/functions.hpp"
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

}  // namespace

std::vector<std::string_view> aggregate_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, kind] : kAggregates) names.push_back(name);
  return names;
}

TermPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written, Term call) {
  Kind kind = Kind::user;
  for (const auto& [name, known] : kAggregates) {
    if (name == call.text && !call.function) kind = known;
  }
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

}  // namespace hw::sql
