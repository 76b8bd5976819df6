#include "runtime/sql/flink_functions.hpp"

#include <numbers>

#include "runtime/sql/decimals.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

BoundExprPtr make_real(double value, SqlLocation location) {
  return make_constant(Type::real, {.type = Type::real, .real = value}, location);
}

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

// A start of 0 is the first character, and one below that counts from the end.
BoundExprPtr bind_flink_substring(const FunctionCall& call) {
  BoundExprs arguments = call.arguments(2, 3);
  const SqlLocation location = call.location();
  const BoundExprPtr zero = make_integer(0, location);
  const BoundExprPtr start = coerce(arguments[1], Type::bigint, call.name());
  if (!start->is_value() || start->number < 1) {
    const BoundExprPtr end =
        call.call("+", {call.call("length", {arguments[0]}), make_integer(1, location)});
    const BoundExprPtr from_end = call.call("+", {end, start});
    arguments[1] =
        make_case({call.call("<", {zero, start}), start, call.call("=", {zero, start}),
                   make_integer(1, location), call.call("<=", {from_end, zero}), end, from_end},
                  call.name(), location);
  }
  return try_or_null(call.call("substring", arguments));
}

BoundExprPtr bind_locate(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, call.name() == "locate" ? 3 : 2);
  if (call.name() == "instr") return call.call("strpos", arguments);
  if (arguments.size() == 2) return call.call("strpos", {arguments[1], arguments[0]});
  const SqlLocation location = call.location();
  const BoundExprPtr zero = make_integer(0, location);
  const BoundExprPtr found =
      call.call("strpos", {call.call("substring", {arguments[1], arguments[2]}), arguments[0]});
  const BoundExprPtr skipped = make_expr(
      ExprKind::greatest, Type::bigint,
      {call.call("-", {coerce(arguments[2], Type::bigint, "LOCATE"), make_integer(1, location)}),
       zero},
      location);
  return make_case({call.call("=", {found, zero}), zero, call.call("+", {found, skipped})},
                   "LOCATE", location);
}

BoundExprPtr bind_regexp(const FunctionCall& call) {
  const SqlLocation location = call.location();
  if (call.name() == "regexp")
    return call_regex("regexp_like", call.arguments(2, 2) + BoundExprs{make_text("", location)},
                      location);
  BoundExprs arguments = call.arguments(3, 3);
  // The replacement is plain text.
  arguments[2] =
      call.call("replace", {arguments[2], make_text("\\", location), make_text("\\\\", location)});
  return call_regex("regexp_replace", arguments + BoundExprs{make_text("g", location)}, location);
}

// These keep the type of their argument, and round its decimal digits with ties away from zero.
BoundExprPtr bind_rounding(const FunctionCall& call) {
  const tree::Exprs& written = call.written.operands;
  if (written.size() == 2 && written[1]->kind == tree::Expr::Kind::named)
    return bind_time_rounding(call);
  const bool has_digits = is_among(call.name(), "round truncate");
  BoundExprs arguments = call.arguments(1, has_digits ? 2 : 1);
  const std::string_view function =
      call.name() == "truncate" ? "trunc" : std::string_view(call.name());
  const BoundExprPtr number = arguments[0];
  const SqlLocation location = call.location();
  if (number->type == Type::bigint) {
    arguments[0] = as_decimal(number);
    return arguments.size() == 1 ? number
                                 : cast(call.call(function, arguments), Type::bigint, location);
  }
  if (number->type != Type::real || !has_digits) return call.call(function, arguments);
  const BoundExprPtr inexact = call.call(function, arguments);
  arguments[0] = cast(number, decimal_type({Digits::kMost, 20}), location);
  return make_coalesce(
      {try_or_null(cast(call.call(function, arguments), Type::real, location)), inexact}, location);
}

BoundExprPtr bind_logarithm(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(1, call.name() == "log" ? 2 : 1);
  if (call.name() == "log2") return call.call("log", {make_real(2, call.location()), arguments[0]});
  return call.call(arguments.size() == 1 ? "ln" : "log", arguments);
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
    {"split",
     [](const FunctionCall& call) { return call.call("string_to_array", call.arguments(2, 2)); }},
    {"startswith", bind_as<kStartsWith, 2>},
    {"endswith", bind_as<kEndsWith, 2>},
    {"regexp regexp_replace", bind_regexp},
    {"round truncate floor ceil ceiling", bind_rounding},
    {"log log2", bind_logarithm},
    {"e",
     [](const FunctionCall& call) {
       call.expect_arguments(0, 0);
       return make_real(std::numbers::e, call.location());
     }},
    {"proctime",
     [](const FunctionCall& call) {
       call.expect_arguments(0, 0);
       return make_constant(kProcessingTime, {}, call.location());
     }},
    {"extract year quarter month week dayofyear dayofmonth dayofweek hour minute second",
     bind_time_field},
    {"date_format to_timestamp from_unixtime unix_timestamp", bind_time_spelling},
    {"to_timestamp_ltz", bind_to_timestamp_ltz},
    {"timestampadd", bind_timestamp_add},
    {"timestampdiff", bind_timestamp_diff},
    {"json_value json_query json_exists", bind_json_function},
};

}  // namespace

std::span<const SpecialFunction> flink_functions() { return kFunctions; }

BoundExprPtr cast_as_flink(const BoundExprPtr& value, Type type, const QuerySettings& settings,
                           SqlLocation location) {
  if (type == Type::bigint && (value->type == Type::real || is_decimal(value->type))) {
    return cast(call("trunc", {value}, location), type, location);
  }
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
