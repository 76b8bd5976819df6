#include <algorithm>

#include "runtime/expr/calendar.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/interval_days.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

void check_zone(const BoundExpr& zone) {
  if (zone.is_value() && TimeZone::find(zone.text)) return;
  refuse(zone.location, "write a time zone's name here, in quotes, such as 'Europe/Berlin'");
}

bool calls_at_time_zone(const BoundExprPtr& expr) {
  return expr->type == Type::timestamp &&
         (expr->is_call("timezone") ||
          std::any_of(expr->children.begin(), expr->children.end(), calls_at_time_zone));
}

// Given a constant or a local time, AT TIME ZONE converts from local time to an instant in
// PostgreSQL. That needs a second timestamp type, so it is refused rather than given another
// meaning.
void require_instant(const BoundExprPtr& time, SqlLocation location) {
  if (time->kind != ExprKind::constant && !calls_at_time_zone(time)) return;
  refuse(location,
         "AT TIME ZONE only gives the local reading of a column's instant; for local midnight "
         "write date_trunc('day', ts, 'Europe/Berlin'), and give a constant its offset");
}

TimeField bind_field(const BoundExpr& name, bool truncates, bool of_interval) {
  const std::optional<TimeField> field = find_time_field(name.is_value() ? name.text : "");
  const TimeField last = truncates     ? TimeField::year
                         : of_interval ? TimeField::day
                                       : TimeField::epoch;
  if (field && (*field <= last || (!truncates && *field == TimeField::epoch))) return *field;
  std::string known = of_interval ? "epoch, " : "";
  for (int i = 0; i < static_cast<int>(last); ++i) {
    known += fmt::format("{}, ", time_field_name(static_cast<TimeField>(i)));
  }
  refuse(name.location, "write one of these fields here: {}{}", known, time_field_name(last));
}

}  // namespace

// The field's name is checked here, and passed on as a number.
BoundExprPtr bind_calendar(const BoundExpr& written, const QuerySettings& settings) {
  const SqlLocation location = written.location;
  const bool truncates = written.text == "date_trunc";
  expect_arguments(written, 2, truncates ? 3 : 2);
  BoundExprs arguments = written.children;
  const bool of_interval = !truncates && arguments[1]->type == kInterval;
  const TimeField field = bind_field(*arguments[0], truncates, of_interval);
  arguments[0] = make_constant(Type::bigint, {Type::bigint, static_cast<int>(field)}, location);
  if (of_interval) {
    // A constant is folded now. The compiler finds the days of any other interval.
    const bool is_constant = arguments[1]->kind == ExprKind::constant;
    const BoundExprPtr exact = is_constant ? extract_with_days(arguments, {}, location) : nullptr;
    return exact ? exact : call("extract", arguments, location);
  }
  arguments[1] = coerce(arguments[1], Type::timestamp, written.text);
  if (arguments.size() == 3) {
    check_zone(*arguments[2]);
  } else if (!settings.time_zone.empty() && field != TimeField::epoch &&
             !arguments[1]->facts.is_local_time) {
    const BoundExprPtr zone = make_text(settings.time_zone, location);
    if (truncates) arguments.push_back(zone);
    if (!truncates) arguments[1] = call("timezone", {zone, arguments[1]}, location);
  }
  return call(truncates ? "date_trunc" : "extract", arguments, location);
}

BoundExprPtr bind_at_time_zone(const BoundExpr& written) {
  if (!written.children.empty()) check_zone(*written.children[0]);
  if (written.children.size() == 2) require_instant(written.children[1], written.location);
  return call("timezone", written.children, written.location);
}

}  // namespace hw::sql
