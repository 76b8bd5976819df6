#include "runtime/sql/time_literals.hpp"

#include <algorithm>

#include "runtime/expr/casts.hpp"
#include "runtime/expr/interval.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {

BoundExprPtr complete_timestamp(const BoundExpr& quoted, const BoundExprPtr& in_utc) {
  if (parse_timestamp(quoted.text).value().has_offset) return in_utc;
  const TimeZone zone = TimeZone::find(quoted.time_zone.empty() ? "UTC" : quoted.time_zone).value();
  const Time local_time = in_utc->number;
  const Time instant = zone.from_local(local_time);
  return make_expr({.type = Type::timestamp,
                    .location = in_utc->location,
                    .number = instant,
                    .facts = {.local_literal = LocalLiteral{quoted.location, local_time - instant,
                                                            !zone.occurs_once(local_time)}}});
}

BoundExprPtr complete_interval(const BoundExpr& quoted, const BoundExprPtr& length) {
  BoundExpr interval = *length;
  interval.facts.days = days_written(quoted.text);
  return make_expr(std::move(interval));
}

void match_local_times(BoundExprs& operands) {
  const auto is_local = [](const BoundExprPtr& operand) { return operand->facts.is_local_time; };
  if (std::none_of(operands.begin(), operands.end(), is_local)) return;
  for (BoundExprPtr& operand : operands) {
    const std::optional<LocalLiteral> literal = operand->facts.local_literal;
    if (operand->type != Type::timestamp || is_local(operand) || !literal) continue;
    operand = amended(operand, [](BoundExpr& time) { time.facts.local_literal.reset(); });
    if (literal->offset == 0) continue;
    const SqlLocation location = operand->location;
    const BoundExprPtr offset = make_constant(kInterval, {Type::bigint, literal->offset}, location);
    operand = call("+", {operand, offset}, location);
  }
}

}  // namespace hw::sql
