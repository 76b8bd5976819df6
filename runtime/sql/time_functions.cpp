#include <algorithm>

#include "runtime/base/time_pattern.hpp"
#include "runtime/expr/calendar.hpp"
#include "runtime/expr/months.hpp"
#include "runtime/expr/time_template.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/interval_days.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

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

// Why to_char or to_timestamp cannot use a pattern, in terms of their own codes. Empty if they can.
std::string fault_of(const TimeTemplate& spelling, std::string_view pattern, bool reads) {
  if (!spelling.fault().empty()) {
    return fmt::format("{} is not supported; {}", spelling.fault(),
                       pattern.find('%') != pattern.npos
                           ? "write codes such as 'YYYY-MM-DD HH24:MI:SS', with no %"
                           : "put literal text in double quotes, as in 'YYYY-MM-DD\"T\"HH24'");
  }
  if (!reads) return {};
  const TimePattern reader(spelling.as_strptime());
  std::string fault = reader.fault();
  if (fault.find("%q") != fault.npos) return "Q and D cannot be read";
  if (fault.find("strptime") != fault.npos || (fault.empty() && !reader.has_year()))
    return "it has no year, YYYY";
  constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
      {"%Y", "YYYY"}, {"%m", "MM"}, {"%b", "Mon"}, {"%H", "HH24"}, {"%I", "HH12"}, {"%p", "AM"},
      {"%M", "MI"},   {"%S", "SS"}, {"%f", "US"},  {"%G", "IYYY"}, {"%V", "IW"},   {"%u", "ID"}};
  for (const auto& [directive, code] : kCodes) {
    while (fault.find(directive) != fault.npos) fault.replace(fault.find(directive), 2, code);
  }
  return fault;
}

}  // namespace

// The field's name is checked here, and passed on as a number.
BoundExprPtr bind_calendar(std::string_view function, BoundExprs arguments,
                           const QuerySettings& settings, SqlLocation location) {
  const bool truncates = function == "date_trunc";
  const bool of_interval = !truncates && arguments[1]->type == kInterval;
  const TimeField field = bind_field(*arguments[0], truncates, of_interval);
  arguments[0] = make_integer(static_cast<int>(field), location);
  if (of_interval) {
    // A constant is folded now. The compiler finds the days of any other interval.
    const bool is_constant = arguments[1]->kind == ExprKind::constant;
    const BoundExprPtr exact = is_constant ? extract_with_days(arguments, {}, location) : nullptr;
    return exact ? exact : call("extract", arguments, location);
  }
  arguments[1] = coerce(arguments[1], Type::timestamp, function);
  if (arguments.size() == 3) {
    check_zone(*arguments[2]);
  } else if (!settings.time_zone.empty() && field != TimeField::epoch &&
             !arguments[1]->facts.is_local_time) {
    const BoundExprPtr zone = make_text(settings.time_zone, location);
    if (truncates) arguments.push_back(zone);
    if (!truncates) arguments[1] = call("timezone", {zone, arguments[1]}, location);
  }
  return call(function, arguments, location);
}

BoundExprPtr bind_at_time_zone(const FunctionCall& written) {
  const BoundExprs arguments = written.arguments(2, 2);
  check_zone(*arguments[0]);
  require_instant(arguments[1], written.location());
  return written.call("timezone", arguments);
}

BoundExprPtr bind_time_text(std::string_view function, const BoundExprPtr& value,
                            const BoundExprPtr& pattern, const QuerySettings& settings) {
  const SqlLocation location = pattern->location;
  const bool reads = function == kReadTime || function == kReadJavaTime;
  const bool is_java = function == kReadJavaTime || function == kWriteJavaTime;
  if (!reads && value->type != Type::timestamp && value->type != Type::null && !value->is_untyped) {
    refuse(value->location,
           "only a TIMESTAMP can be spelt by a pattern; for a number, write round(x, 2)::text or "
           "lpad");
  }
  if (!pattern->is_value() || pattern->type != Type::text ||
      pattern->text.size() > kMaxTimePatternBytes) {
    refuse(location, "write the pattern here in quotes, in up to {} bytes", kMaxTimePatternBytes);
  }
  const TimeTemplate spelling(
      pattern->text, is_java ? TimeTemplate::Syntax::java : TimeTemplate::Syntax::postgres);
  std::string fault = is_java ? spelling.fault() : fault_of(spelling, pattern->text, reads);
  if (fault.empty() && reads) fault = TimePattern(spelling.as_strptime()).fault();
  if (!fault.empty()) refuse(location, "this pattern cannot be used: {}", fault);
  const BoundExprPtr typed = coerce(value, reads ? Type::text : Type::timestamp, "a pattern");
  return call(function, {typed, pattern, zone_of(*typed, settings)}, value->location);
}

BoundExprPtr zone_of(const BoundExpr& time, const QuerySettings& settings) {
  return make_text(time.facts.is_local_time ? "UTC" : settings.zone_or_utc(), time.location);
}

BoundExprPtr bind_month_arithmetic(std::string_view symbol, const BoundExprs& operands,
                                   const QuerySettings& settings, SqlLocation location) {
  BoundExprs sides = operands;
  if (symbol == "+" && sides.back()->type == Type::timestamp)
    std::swap(sides.front(), sides.back());
  const bool moves_time =
      sides.size() == 2 && sides[0]->type == Type::timestamp && is_among(symbol, "+ -");
  if (moves_time && sides[1]->is_untyped && parse_months(sides[1]->text))
    sides[1] = as_interval(sides[1]);
  const auto months = std::ranges::count(sides, kMonths, &BoundExpr::type);
  if (months == 0) return nullptr;

  const bool multiplies =
      symbol == "*" && std::ranges::count(sides, Type::bigint, &BoundExpr::type) == 1;
  if (!moves_time && !multiplies && (months < std::ssize(sides) || !is_among(symbol, "+ -"))) {
    refuse(location,
           "months have no fixed length; add them to a TIMESTAMP, or multiply them by a BIGINT");
  }
  for (BoundExprPtr& side : sides) {
    if (side->type == kMonths) side = retyped(side, Type::bigint);
  }
  if (!moves_time) return retyped(call(symbol, sides, location), kMonths);
  return call(kAddMonths,
              {sides[0], call(symbol, {sides[1]}, location), zone_of(*sides[0], settings)},
              location);
}

}  // namespace hw::sql
