#include "runtime/sql/aggregates.hpp"

#include <utility>

#include "runtime/aggregates/builtin_aggregates.hpp"
#include "runtime/sql/decimals.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

using Parameter = AggregateFunction::Parameter;

std::string_view own_name(const FunctionCall& call) {
  return call.binder.is_flink() && call.name() == "listagg" ? "string_agg"
                                                            : std::string_view(call.name());
}

BoundExprPtr coerce_argument(const BoundExpr& call, const BoundExprPtr& argument,
                             Parameter parameter) {
  switch (parameter) {
    case Parameter::any:
      return default_to_text(argument);
    case Parameter::boolean:
      return coerce(argument, Type::boolean, call.text);
    case Parameter::text:
      return coerce(argument, Type::text, call.text);
    case Parameter::summand:
      if (is_decimal(argument->type)) return argument;
      break;
    case Parameter::number:
      if (argument->type == kInterval) {
        refuse(call.location, "{0} takes numbers; write {0}(extract(epoch FROM ...))", call.text);
      }
      break;
    case Parameter::number_or_interval:
      break;
  }
  const bool is_whole = argument->type == Type::bigint || argument->type == kInterval;
  return is_whole ? argument : coerce(argument, Type::real, call.text);
}

// The value to rank becomes the argument, and the fraction a part of the aggregate.
void bind_percentile(const FunctionCall& call, BoundExpr& made) {
  const tree::Call& details = *call.written.call;
  made.real = 0.5;
  made.order = {SortKey()};
  if (call.name() == "median") {
    made.children = call.arguments(1, 1);
    return;
  }
  if (!details.is_within_group || details.order.size() != 1 || call.written.operands.size() != 1) {
    refuse(call.location(), "write {}(0.95) WITHIN GROUP (ORDER BY value)", call.name());
  }
  const BoundExprPtr fraction = coerce(call.arguments(1, 1)[0], Type::real, call.name());
  if (!fraction->is_value() || !(fraction->real >= 0 && fraction->real <= 1)) {
    refuse(fraction->location, "a percentile is a constant from 0 to 1, such as 0.95");
  }
  made.real = fraction->real;
  made.order[0].descends = details.order[0].descends;
  made.children = {call.binder.bind(*details.order[0].expr)};
}

void bind_arguments(const FunctionCall& call, BoundExpr& made) {
  const AggregateFunction& function = *made.aggregate;
  const tree::Call& details = *call.written.call;
  const bool is_percentile = made.text.starts_with("percentile");
  const std::size_t count = function.parameters.size();
  if (is_percentile || made.text == "median") {
    bind_percentile(call, made);
  } else if (made.text == "string_agg") {
    made.children = call.arguments(1, 2);
    made.children.resize(2, make_text(",", call.location()));
  } else if (!details.has_star || !function.allows_star) {
    made.children = call.arguments(count, count);
  }
  if (is_percentile) return;
  for (const tree::SortItem& item : details.order) {
    if (made.text != "string_agg") {
      refuse(item.expr->location,
             "{} takes no ORDER BY; remove it: first and last go by the window's time, and "
             "arg_min(x, by) by anything else",
             call.name());
    }
    made.order.push_back(sort_key_of(item, made.children.size(), call.settings().dialect));
    made.children.push_back(default_to_text(call.binder.bind(*item.expr)));
    if (made.is_distinct && !same_expr(*made.children.back(), *default_to_text(made.children[0]))) {
      refuse(item.expr->location, "with DISTINCT, string_agg can be ordered only by its own text");
    }
  }
}

// Coerces the arguments, and sets the type.
BoundExpr typed_as(std::string_view name, BoundExpr made) {
  made.text = name;
  made.aggregate = find_aggregate(name);
  const AggregateFunction& function = *made.aggregate;
  for (std::size_t i = 0; i < std::min(made.children.size(), function.parameters.size()); ++i) {
    made.children[i] = coerce_argument(made, made.children[i], function.parameters[i]);
  }
  if (made.is_distinct && !function.allows_distinct)
    refuse(made.location, "{} takes no DISTINCT; remove it", name);
  const Type first = made.children.empty() ? Type::null : made.children[0]->type;
  made.type =
      function.holistic != nullptr && first == kInterval ? first : function.result.value_or(first);
  if (name == "sum" && is_decimal(first))
    made.type = decimal_type({Digits::kMost, digits_of(first).scale});
  return made;
}

BoundExpr filtered(BoundExpr made, const BoundExprPtr& filter) {
  if (!filter) return made;
  // An argument that can fail is computed only for the rows that pass the filter.
  for (BoundExprPtr& argument : made.children) {
    if (!argument->can_fail) continue;
    argument = make_expr(ExprKind::case_when, argument->type,
                         {filter, argument, make_constant(argument->type, {}, made.location)},
                         argument->location);
  }
  made.children.push_back(filter);
  made.is_filtered = true;
  return made;
}

}  // namespace

bool is_aggregate(const FunctionCall& call) {
  const auto function = find_user_function(call);
  return function ? function->is_aggregate : find_aggregate(own_name(call)) != nullptr;
}

BoundExprPtr bind_aggregate(const FunctionCall& call, const AggregateUse& use) {
  const tree::Call& details = *call.written.call;
  BoundExpr made{.kind = ExprKind::aggregate,
                 .location = call.location(),
                 .text = call.name(),
                 .is_distinct = details.is_distinct,
                 .function = find_user_function(call)};
  if (made.function) {
    if (!details.order.empty())
      refuse(call.location(), "{} takes no ORDER BY; remove it", call.name());
    made.children = call.binder.bind_all(call.written.operands);
    type_user_call(made);
  } else {
    made.text = own_name(call);
    made.aggregate = find_aggregate(made.text);
    bind_arguments(call, made);
  }
  const BoundExprPtr filter = details.filter == nullptr ? nullptr
                                                        : coerce(call.binder.bind(*details.filter),
                                                                 Type::boolean, "FILTER");
  if (made.function) return use(filtered(made, filter));

  const auto as = [&](std::string_view name) {
    return use(filtered(typed_as(name, made), filter));
  };
  const Type type = made.text == "avg" ? made.children[0]->type : Type::null;
  // With no value the sum is NULL, so nothing is divided by zero.
  if (is_decimal(type)) return decimal_average(as("sum"), as("count"));
  return type == Type::bigint && call.binder.is_flink() ? call.call("/", {as("sum"), as("count")})
                                                        : as(made.text);
}

BoundExprPtr bind_aggregate(const FunctionCall& call) {
  if (call.written.call->ignores_nulls == false) {
    refuse(call.location(), "an aggregate always skips NULLs; remove RESPECT NULLS");
  }
  return bind_aggregate(call, [](BoundExpr made) {
    for (const BoundExprPtr& part : made.children) require_row_value(part, "an aggregate");
    return make_expr(std::move(made));
  });
}

plan::Aggregate make_aggregate(const BoundExpr& expr, std::span<const std::size_t> columns) {
  plan::Aggregate aggregate{
      .builtin = expr.aggregate,
      .function = expr.function,
      .type = stored_type(expr.type),
      .arguments = {columns.begin(), columns.end() - (expr.is_filtered ? 1 : 0)},
      .distinct = expr.is_distinct,
      .order = expr.order,
      .fraction = expr.real};
  if (expr.is_filtered) aggregate.filter = columns.back();
  return aggregate;
}

// NULL is the greatest value in PostgreSQL, and the least in Flink.
SortKey sort_key_of(const tree::SortItem& item, std::size_t column, Dialect dialect) {
  return {column, item.descends,
          item.nulls_first.value_or(item.descends != (dialect == Dialect::flink))};
}

}  // namespace hw::sql
