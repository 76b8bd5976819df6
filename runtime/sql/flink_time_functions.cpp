#include "runtime/base/text.hpp"
#include "runtime/expr/zone.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

constexpr std::string_view kPlainPattern = "yyyy-MM-dd HH:mm:ss";

BoundExprPtr epoch(SqlLocation location) {
  return make_constant(Type::timestamp, {Type::timestamp}, location);
}

// Whole units, towards zero.
BoundExprPtr count_units(const FunctionCall& call, const BoundExprPtr& from, const BoundExprPtr& to,
                         Duration unit) {
  return call.call("/", {retyped(call.call("-", {to, from}), Type::bigint),
                         make_integer(unit, call.location())});
}

BoundExprPtr add_units(const FunctionCall& call, const BoundExprPtr& time,
                       const BoundExprPtr& count, const BoundExprPtr& unit) {
  const BoundExprPtr total = call.call("*", {count, retyped(unit, Type::bigint)});
  const BoundExprPtr length =
      retyped(cast(total->type == Type::bigint ? total : call.call("trunc", {total}), Type::bigint,
                   call.location()),
              unit->type);
  const BoundExprPtr by_months =
      bind_month_arithmetic("+", {time, length}, call.settings(), call.location());
  return by_months ? by_months : call.call("+", {time, length});
}

BoundExprPtr start_of_day(const FunctionCall& call, const BoundExprPtr& time) {
  return bind_calendar("date_trunc", {make_text("day", call.location()), time}, call.settings(),
                       call.location());
}

BoundExprPtr one_of(const std::string& unit, SqlLocation location) {
  return as_interval(make_expr(
      {.type = Type::text, .location = location, .text = "1 " + unit, .is_untyped = true}));
}

// The months between the two dates. If that many lead to a later time on the day of `to`, Flink
// takes one off, even from a count of zero or less.
BoundExprPtr count_months(const FunctionCall& call, const BoundExprPtr& from,
                          const BoundExprPtr& to) {
  const SqlLocation location = call.location();
  const BoundExprPtr last_day = start_of_day(call, to);
  const BoundExprPtr months = call.call(
      kMonthsBetween, {start_of_day(call, from), last_day, zone_of(*from, call.settings())});
  const BoundExprPtr reached = add_units(call, from, months, one_of("month", location));
  const BoundExprPtr overshoots = make_expr(
      ExprKind::all_of, Type::boolean,
      {call.call("<", {to, reached}), call.call("=", {start_of_day(call, reached), last_day})},
      location);
  return call.call("-", {months, cast(overshoots, Type::bigint, location)});
}

// An INTERVAL of one of the unit that a bare word names.
BoundExprPtr bind_unit(const tree::Expr& written) {
  const std::string unit =
      ascii_lower(written.names.size() == 1 ? written.names[0].text : written.text);
  if (!is_among(unit, "millisecond second minute hour day week month quarter year")) {
    refuse(written.location,
           "write a unit here: SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER or YEAR");
  }
  return one_of(unit, written.location);
}

BoundExprPtr bind_time(const FunctionCall& call, std::size_t argument) {
  return coerce(call.binder.bind(*call.written.operands[argument]), Type::timestamp, call.name());
}

// Without a pattern, Flink reads what a cast reads. It gives NULL for anything else.
BoundExprPtr read_time(const FunctionCall& call, const BoundExprs& arguments) {
  const BoundExprPtr text = coerce(arguments[0], Type::text, call.name());
  return try_or_null(arguments.size() == 2
                         ? bind_time_text(kReadJavaTime, text, arguments[1], call.settings())
                         : call.call("cast", {text, zone_of(*text, call.settings())}));
}

}  // namespace

BoundExprPtr bind_time_field(const FunctionCall& call) {
  const SqlLocation location = call.location();
  const std::size_t count = call.name() == "extract" ? 2 : 1;
  const BoundExprs arguments = call.arguments(count, count);
  std::string field = count == 2 ? ascii_lower(arguments[0]->text) : call.name();
  for (const auto& [own, ours] :
       {std::pair("dayofyear", "doy"), {"dayofmonth", "day"}, {"dayofweek", "dow"}}) {
    if (field == own) field = ours;
  }
  const BoundExprPtr exact = bind_calendar(
      "extract", {make_text(field, location), arguments.back()}, call.settings(), location);
  BoundExprPtr whole = cast(call.call("trunc", {exact}), Type::bigint, location);
  // These count from the start of the second, and not of the minute.
  if (is_among(field, "millisecond microsecond"))
    return call.call("%",
                     {whole, make_integer(field == "millisecond" ? 1000 : 1'000'000, location)});
  // Sunday is day 1.
  return field == "dow" ? call.call("+", {whole, make_integer(1, location)}) : whole;
}

BoundExprPtr bind_time_rounding(const FunctionCall& call) {
  const SqlLocation location = call.location();
  const tree::Expr& written = *call.written.operands[1]->operands[0];
  const BoundExprPtr unit = bind_unit(written);
  const std::string field = ascii_lower(written.text);
  const auto move = [&](const BoundExprPtr& time, std::int64_t count, const BoundExprPtr& by) {
    return add_units(call, time, make_integer(count, location), by);
  };
  const auto truncate = [&](const BoundExprPtr& time) {
    return bind_calendar("date_trunc", {make_text(field, location), time}, call.settings(),
                         location);
  };
  const BoundExprPtr time = bind_time(call, 0);
  // Weeks start on Sunday.
  const BoundExprPtr day = make_interval(kDay, location);
  BoundExprPtr floor =
      field == "week" ? move(truncate(move(time, 1, day)), -1, day) : truncate(time);
  if (call.name() == "floor") return floor;
  // Units longer than a day take no notice of the time of day.
  const BoundExprPtr seen =
      is_among(field, "week month quarter year") ? start_of_day(call, time) : time;
  return make_case({call.call("=", {floor, seen}), floor, move(floor, 1, unit)}, call.name(),
                   location);
}

BoundExprPtr bind_time_spelling(const FunctionCall& call) {
  const SqlLocation location = call.location();
  if (call.name() == "unix_timestamp" && call.written.operands.empty())
    refuse(location, "results cannot depend on the clock; use an event time");
  BoundExprs arguments = call.arguments(call.name() == "date_format" ? 2 : 1, 2);
  if (call.name() == "to_timestamp") return read_time(call, arguments);
  if (call.name() == "unix_timestamp") {
    const BoundExprPtr seconds =
        count_units(call, epoch(location), cut_as_flink(read_time(call, arguments), 0), kSecond);
    return make_case({is_null(arguments[0]), make_null(location),
                      make_coalesce({seconds, make_integer(INT64_MIN, location)}, location)},
                     call.name(), location);
  }
  arguments.resize(2, make_text(kPlainPattern, location));
  const BoundExprPtr time =
      call.name() == "from_unixtime"
          ? add_units(call, epoch(location), arguments[0], make_interval(kSecond, location))
      : arguments[0]->type == Type::text ? read_time(call, {arguments[0]})
                                         : arguments[0];
  return bind_time_text(kWriteJavaTime, time, arguments[1], call.settings());
}

BoundExprPtr bind_to_timestamp_ltz(const FunctionCall& call) {
  const SqlLocation location = call.location();
  BoundExprs arguments = call.arguments(1, 2);
  if (arguments[0]->type == Type::text) return read_time(call, arguments);
  arguments.resize(2, make_integer(3, location));
  const BoundExpr& precision = *arguments[1];
  if (precision.type != Type::bigint || !precision.is_value() ||
      (precision.number != 0 && precision.number != 3)) {
    refuse(precision.location, "write 0 here for seconds, or 3 for milliseconds");
  }
  BoundExprPtr count = arguments[0];
  Duration unit = precision.number == 0 ? kSecond : kMillisecond;
  // Of a fraction, Flink keeps only the milliseconds of a DOUBLE.
  if (count->type == Type::real && unit == kSecond) {
    count = call.call("*", {count, make_integer(kSecond / kMillisecond, location)});
    unit = kMillisecond;
  }
  if (count->type == Type::real || is_decimal(count->type)) count = call.call("trunc", {count});
  return try_or_null(add_units(call, epoch(location), count, make_interval(unit, location)));
}

BoundExprPtr bind_convert_tz(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(3, 3);
  for (const BoundExprPtr& zone : std::span(arguments).subspan(1)) {
    if (!zone->is_value() || !TimeZone::find(zone->text))
      refuse(zone->location, "write a time zone's name here, in quotes, such as 'Europe/Berlin'");
  }
  const BoundExprPtr time =
      try_or_null(call.call("cast", {coerce(arguments[0], Type::text, call.name()), arguments[1]}));
  return call.call(kWriteJavaTime, {time, make_text(kPlainPattern, call.location()), arguments[2]});
}

BoundExprPtr bind_timestamp_add(const FunctionCall& call) {
  call.expect_arguments(3, 3);
  const BoundExprPtr unit = bind_unit(*call.written.operands[0]);
  return add_units(call, bind_time(call, 2),
                   coerce(call.binder.bind(*call.written.operands[1]), Type::bigint, call.name()),
                   unit);
}

BoundExprPtr bind_timestamp_diff(const FunctionCall& call) {
  call.expect_arguments(3, 3);
  const BoundExprPtr unit = bind_unit(*call.written.operands[0]);
  const BoundExprPtr from = bind_time(call, 1);
  const BoundExprPtr to = bind_time(call, 2);
  if (unit->type == kInterval) return count_units(call, from, to, unit->number);
  return call.call("/", {count_months(call, from, to), retyped(unit, Type::bigint)});
}

}  // namespace hw::sql
