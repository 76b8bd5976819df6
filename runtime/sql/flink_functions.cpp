#include "runtime/sql/flink_functions.hpp"

#include "runtime/sql/typing.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

BoundExprPtr bind_if(const FunctionCall& call) {
  BoundExprs arguments = call.arguments(3, 3);
  arguments[0] = coerce(arguments[0], Type::boolean, "IF");
  return make_case(arguments, "IF", call.location());
}

// Unlike PostgreSQL's, these are NULL if any argument is.
BoundExprPtr bind_strict(const FunctionCall& call) {
  BoundExprs arguments = call.arguments(1, kMaxArguments);
  const SqlLocation location = call.location();
  if (call.name() == "concat") {
    BoundExprPtr text = cast(arguments[0], Type::text, location);
    for (const BoundExprPtr& more : std::span(arguments).subspan(1))
      text = call.call("||", {text, cast(more, Type::text, location)});
    return text;
  }
  const Type type = unify(arguments, call.name());
  BoundExprs tests;
  for (const BoundExprPtr& argument : arguments) tests.push_back(is_null(argument));
  return make_case(
      {make_expr(ExprKind::any_of, Type::boolean, tests, location), make_null(location),
       make_expr(call.name() == "least" ? ExprKind::least : ExprKind::greatest, type, arguments,
                 location)},
      call.name(), location);
}

// Too many digits before the point give NULL.
BoundExprPtr cast_to_decimal(const BoundExprPtr& number, Type type, SqlLocation location) {
  BoundExprPtr made = cast(number, type, location);
  if (!made->can_fail) return made;
  if (!number->can_fail) return try_or_null(made);
  // The test keeps the number's own faults from being hidden.
  return make_case({is_null(number), make_null(location), try_or_null(made)}, "CAST", location);
}

// A fraction is dropped.
BoundExprPtr cast_text_to_integer(const BoundExprPtr& text, SqlLocation location) {
  const BoundExprPtr nothing = make_text("", location);
  const BoundExprPtr cut = call_regex(
      "regexp_replace", {text, make_text(R"(\.\d*\s*$)", location), nothing, nothing}, location);
  BoundExprPtr whole = cast(cut, Type::bigint, location);
  if (text->kind == ExprKind::constant) return whole;
  // Most rows then need no regular expression.
  return make_coalesce({try_or_null(cast(text, Type::bigint, location)), whole}, location);
}

template <const std::string_view& function, std::size_t count>
BoundExprPtr bind_as(const FunctionCall& call) {
  return call.call(function, call.arguments(count, count));
}

constexpr std::string_view kStartsWith = "starts_with";
constexpr std::string_view kEndsWith = "ends_with";

constexpr SpecialFunction kFunctions[] = {
    {"if", bind_if},
    {"ifnull nvl",
     [](const FunctionCall& call) { return make_coalesce(call.arguments(2, 2), call.location()); }},
    {"concat greatest least", bind_strict},
    {"substring substr", bind_flink_substring},
    {"locate instr", bind_locate},
    {"split_index", bind_as<kSplitIndex, 3>},
    {"split", bind_split},
    {"startswith", bind_as<kStartsWith, 2>},
    {"endswith", bind_as<kEndsWith, 2>},
    {"left right", bind_end_of_text},
    {"lpad rpad", bind_padding},
    {"replace", bind_replace},
    {"regexp", bind_regexp},
    {"regexp_replace", bind_regexp_replace},
    {"is_digit is_alpha is_decimal", bind_text_test},
    {"parse_url", bind_parse_url},
    {"round truncate floor ceil ceiling", bind_rounding},
    {"sqrt asin acos", bind_partial_function},
    {"power", bind_power},
    {"exp", bind_exp},
    {"ln log log2 log10", bind_logarithm},
    {"e", bind_e},
    {"proctime",
     [](const FunctionCall& call) {
       call.expect_arguments(0, 0);
       return make_constant(kProcessingTime, {}, call.location());
     }},
    {"extract year quarter month week dayofyear dayofmonth dayofweek hour minute second",
     bind_time_field},
    {"date_format to_timestamp from_unixtime unix_timestamp", bind_time_spelling},
    {"to_timestamp_ltz", bind_to_timestamp_ltz},
    {"convert_tz", bind_convert_tz},
    {"timestampadd", bind_timestamp_add},
    {"timestampdiff", bind_timestamp_diff},
    {"json_value json_query json_exists", bind_json_function},
};

}  // namespace

std::span<const SpecialFunction> flink_functions() { return kFunctions; }

BoundExprPtr is_negative(const BoundExprPtr& number) {
  return call("<", {number, make_integer(0, number->location)}, number->location);
}

BoundExprPtr cast_as_flink(const BoundExprPtr& value, Type type, const QuerySettings& settings,
                           SqlLocation location) {
  const bool has_fraction = value->type == Type::real || is_decimal(value->type);
  if (type == Type::bigint && has_fraction)
    return cast(call("trunc", {value}, location), type, location);
  if (type == Type::bigint && value->type == Type::text)
    return cast_text_to_integer(value, location);
  if (is_decimal(type) && (has_fraction || value->type == Type::bigint))
    return cast_to_decimal(value, type, location);
  if (type != Type::text) return nullptr;
  if (value->type == Type::real) return call(kJavaNumber, {value}, location);
  if (value->type == Type::boolean) return call("upper", {cast(value, type, location)}, location);
  if (value->type != Type::timestamp) return nullptr;
  return bind_time_text(kWriteJavaTime, value, make_text("yyyy-MM-dd HH:mm:ss.SSS", location),
                        settings);
}

BoundExprPtr cut_as_flink(const BoundExprPtr& value, std::int64_t length) {
  const SqlLocation location = value->location;
  if (value->type == Type::text)
    return call("left", {value, make_integer(length, location)}, location);
  // Flink's time columns have no more than milliseconds, and must stay time columns.
  const bool is_column = value->kind == ExprKind::column || value->kind == ExprKind::window_column;
  if (value->type != Type::timestamp || length >= (is_column ? 3 : 6)) return value;
  const BoundExprPtr step =
      make_interval(static_cast<Duration>(power_of_ten(6 - static_cast<int>(length))), location);
  return call("date_bin",
              {step, value, make_constant(Type::timestamp, {Type::timestamp}, location)}, location);
}

}  // namespace hw::sql
