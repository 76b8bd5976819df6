#include <utility>

#include "runtime/aggregates/builtin_aggregates.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

using Parameter = AggregateFunction::Parameter;

BoundExprPtr coerce_argument(const BoundExpr& call, const BoundExprPtr& argument,
                             Parameter parameter) {
  switch (parameter) {
    case Parameter::any:
      return default_to_text(argument);
    case Parameter::boolean:
      return coerce(argument, Type::boolean, call.text);
    case Parameter::number:
      if (argument->type == kInterval) {
        refuse(call.location, "{0} takes numbers; write {0}(extract(epoch FROM ...))", call.text);
      }
      [[fallthrough]];
    case Parameter::number_or_interval:
      return stored_type(argument->type) == Type::bigint ? argument
                                                         : coerce(argument, Type::real, call.text);
  }
  __builtin_unreachable();
}

void type_builtin_call(BoundExpr& call, bool has_star) {
  const AggregateFunction& function = *call.aggregate;
  if (!has_star || !function.allows_star) {
    expect_arguments(call, function.parameters.size(), function.parameters.size());
  }
  for (std::size_t i = 0; i < call.children.size(); ++i) {
    call.children[i] = coerce_argument(call, call.children[i], function.parameters[i]);
  }
  call.type = function.result ? *function.result : call.children[0]->type;
  if (call.is_distinct && !function.allows_distinct) {
    refuse(call.location, "{} takes no DISTINCT; remove it", call.text);
  }
}

}  // namespace

BoundExprPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written,
                            BoundExpr call) {
  allow_only(written.base, {"funcname", "args", "agg_filter", "agg_star", "agg_distinct"},
             call.location);
  call.kind = ExprKind::aggregate;
  call.is_distinct = written.agg_distinct != 0;
  if (call.function) {
    type_user_call(call);
  } else {
    call.aggregate = find_aggregate(call.text);
    type_builtin_call(call, written.agg_star != 0);
  }
  if (written.agg_filter != nullptr) {
    const BoundExprPtr filter = coerce(binder.bind(*written.agg_filter), Type::boolean, "FILTER");
    // An argument that can fail is computed only for the rows that pass the filter.
    for (BoundExprPtr& argument : call.children) {
      if (!argument->can_fail) continue;
      argument = make_expr(ExprKind::case_when, argument->type,
                           {filter, argument, make_constant(argument->type, {}, call.location)},
                           argument->location);
    }
    call.children.push_back(filter);
    call.is_filtered = true;
  }
  for (const BoundExprPtr& part : call.children) {
    for (const ExprKind kind : {ExprKind::aggregate, ExprKind::lag})
      forbid_kind(kind, part, "an aggregate");
  }
  return make_expr(std::move(call));
}

}  // namespace hw::sql
