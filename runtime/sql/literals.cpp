#include "runtime/sql/literals.hpp"

#include <charconv>
#include <utility>

#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// The grammar has already turned INTEGER into int4, and so on.
constexpr std::pair<std::string_view, Type> kTypes[] = {
    {"bool", Type::boolean},
    {"int8", Type::bigint},
    {"int4", Type::bigint},
    {"int2", Type::bigint},
    {"tinyint", Type::bigint},
    {"float8", Type::real},
    {"float4", Type::real},
    {"double", Type::real},
    {"text", Type::text},
    {"varchar", Type::text},
    {"string", Type::text},
    {"bytea", Type::bytes},
    {"bytes", Type::bytes},
    {"blob", Type::bytes},
    {"varbinary", Type::bytes},
    {"timestamp", Type::timestamp},
    {"timestamptz", Type::timestamp},
    {"timestamp_ltz", Type::timestamp},
    {"datetime", Type::timestamp},
};

std::string_view type_name_of(const PgQuery__TypeName& type) {
  allow_only(type.base, {"names", "typmods"}, type.location);
  return unqualified({type.names, type.n_names}, type.location);
}

Type find_type(std::string_view name, SqlLocation location) {
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  std::string_view advice = "use BOOLEAN, BIGINT, DOUBLE PRECISION, TEXT, BYTEA or TIMESTAMP";
  if (name == "numeric") advice = "use DOUBLE PRECISION, or BIGINT for exact small units";
  if (name == "date") advice = "use TIMESTAMP, and date_trunc('day', t) for a time's day";
  refuse(location, "the type {} is not supported; {}", name == "bpchar" ? "char" : name, advice);
}

BoundExprPtr bind_number(std::string_view digits, SqlLocation location) {
  Value value{Type::bigint};
  const auto whole = std::from_chars(digits.begin(), digits.end(), value.integer);
  if (whole.ec != std::errc() || whole.ptr != digits.end()) {
    value = {Type::real};
    if (std::from_chars(digits.begin(), digits.end(), value.real).ec != std::errc()) {
      refuse(location, "this number is out of range for DOUBLE PRECISION");
    }
  }
  return make_constant(value.type, value, location);
}

// INTERVAL '10' MINUTE. The parser gives the unit as one bit of a type modifier.
BoundExprPtr bind_interval_with_unit(const BoundExpr& count, const PgQuery__TypeName& type,
                                     SqlLocation location) {
  constexpr std::pair<int, std::string_view> kUnits[] = {
      {1 << 3, "days"}, {1 << 10, "hours"}, {1 << 11, "minutes"}, {1 << 12, "seconds"}};
  const ParseNode& mask = *type.typmods[0];
  for (const auto& [bit, unit] : kUnits) {
    if (type.n_typmods > 1 || !count.is_untyped || mask.node_case != PG_QUERY__NODE__NODE_A_CONST ||
        bind_constant(*mask.a_const, {})->number != bit) {
      continue;
    }
    // PostgreSQL silently drops the fraction of any unit but seconds, so that is refused.
    if (count.text.find_first_not_of(unit == "seconds" ? "0123456789-." : "0123456789-") !=
        std::string::npos) {
      break;
    }
    const std::string text = fmt::format("{} {}", count.text, unit);
    if (!parse_duration(text)) continue;
    return cast(make_expr({.type = Type::text, .text = text, .is_untyped = true}), kInterval,
                location);
  }
  refuse(location,
         "write the unit inside the quotes, as in INTERVAL '90 minutes'; months and years have no "
         "fixed length, so use days");
}

}  // namespace

BoundExprPtr bind_constant(const PgQuery__AConst& constant, const QuerySettings& settings) {
  const SqlLocation location = constant.location;
  if (constant.isnull != 0) return make_constant(Type::null, {}, location);
  switch (constant.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
      return make_constant(Type::bigint, {Type::bigint, constant.ival->ival}, location);
    case PG_QUERY__A__CONST__VAL_FVAL:
      return bind_number(constant.fval->fval, location);
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
      return make_boolean(constant.boolval->boolval != 0, location);
    case PG_QUERY__A__CONST__VAL_SVAL:
      return make_expr({.type = Type::text,
                        .location = location,
                        .text = constant.sval->sval,
                        .is_untyped = true,
                        .time_zone = settings.time_zone});
    default:
      refuse(location, "bit strings are not supported; write a number, or BYTEA as '\\x01ff'");
  }
}

BoundExprPtr bind_cast(const BoundExprPtr& value, const PgQuery__TypeName& type,
                       const QuerySettings& settings, SqlLocation location) {
  const std::string_view name = type_name_of(type);
  if (name == "interval") {
    return type.n_typmods == 0 ? cast(value, kInterval, location)
                               : bind_interval_with_unit(*value, type, location);
  }
  // numeric is allowed in casts, because round(x::numeric, 2) is the usual way to round in
  // PostgreSQL.
  const Type target = name == "numeric" ? Type::real : find_type(name, type.location);
  if (type.n_typmods > 0) {
    refuse(type.location,
           "a cast takes no length or precision; remove it, and use round, left or date_trunc");
  }
  if (target == Type::timestamp && value->type == Type::text && !value->is_untyped &&
      !settings.time_zone.empty()) {
    return call("cast", {value, make_text(settings.time_zone, location)}, location);
  }
  // After a cast, the type is the same in PostgreSQL.
  return amended(cast(value, target, location),
                 [](BoundExpr& expr) { expr.facts.is_fractional_in_postgres = false; });
}

Type column_type(const PgQuery__TypeName& type) {
  return find_type(type_name_of(type), type.location);
}

}  // namespace hw::sql
