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

Type find_type(std::string_view name, Place place) {
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  std::string_view advice = "use BOOLEAN, BIGINT, DOUBLE PRECISION, TEXT, BYTEA or TIMESTAMP";
  if (name == "numeric") advice = "use DOUBLE PRECISION, or BIGINT for exact small units";
  if (name == "date") advice = "use TIMESTAMP, and date_trunc('day', t) for a time's day";
  refuse(place, "the type {} is not supported; {}", name == "bpchar" ? "char" : name, advice);
}

TermPtr bind_number(std::string_view digits, Place place) {
  Value value{Type::bigint};
  const auto whole = std::from_chars(digits.begin(), digits.end(), value.integer);
  if (whole.ec != std::errc() || whole.ptr != digits.end()) {
    value = {Type::real};
    if (std::from_chars(digits.begin(), digits.end(), value.real).ec != std::errc()) {
      refuse(place, "this number is out of range for DOUBLE PRECISION");
    }
  }
  return make_constant(value.type, value, place);
}

// INTERVAL '10' MINUTE, in which the unit arrives as one bit of a mask.
TermPtr bind_interval_with_unit(const Term& count, const PgQuery__TypeName& type, Place place) {
  constexpr std::pair<int, std::string_view> kUnits[] = {
      {1 << 3, "days"}, {1 << 10, "hours"}, {1 << 11, "minutes"}, {1 << 12, "seconds"}};
  const Node& mask = *type.typmods[0];
  for (const auto& [bit, unit] : kUnits) {
    if (type.n_typmods > 1 || !count.is_untyped || mask.node_case != PG_QUERY__NODE__NODE_A_CONST ||
        bind_constant(*mask.a_const)->number != bit) {
      continue;
    }
    // PostgreSQL would drop the fraction of any other unit.
    if (count.text.find_first_not_of(unit == "seconds" ? "0123456789-." : "0123456789-") !=
        std::string::npos) {
      break;
    }
    if (const auto length = parse_duration(fmt::format("{} {}", count.text, unit))) {
      return make_constant(kInterval, {Type::bigint, *length}, place);
    }
  }
  refuse(place,
         "write the unit inside the quotes, as in INTERVAL '90 minutes'; months and years have no "
         "fixed length, so use days");
}

}  // namespace

TermPtr bind_constant(const PgQuery__AConst& constant) {
  const Place place = constant.location;
  if (constant.isnull != 0) return make_constant(Type::null, {}, place);
  switch (constant.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
      return make_constant(Type::bigint, {Type::bigint, constant.ival->ival}, place);
    case PG_QUERY__A__CONST__VAL_FVAL:
      return bind_number(constant.fval->fval, place);
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
      return truth(constant.boolval->boolval != 0, place);
    case PG_QUERY__A__CONST__VAL_SVAL:
      return make_term(
          {.type = Type::text, .place = place, .text = constant.sval->sval, .is_untyped = true});
    default:
      refuse(place, "bit strings are not supported; write a number, or BYTEA as '\\x01ff'");
  }
}

TermPtr bind_cast(const TermPtr& value, const PgQuery__TypeName& type, Place place) {
  const std::string_view name = type_name_of(type);
  if (name == "interval") {
    return type.n_typmods == 0 ? cast(value, kInterval, place)
                               : bind_interval_with_unit(*value, type, place);
  }
  // round(x::numeric, 2) is how PostgreSQL's users round.
  const Type target = name == "numeric" ? Type::real : find_type(name, type.location);
  if (type.n_typmods > 0) {
    refuse(type.location,
           "a cast takes no length or precision; remove it, and use round, left or date_trunc");
  }
  return cast(value, target, place);
}

Type column_type(const PgQuery__TypeName& type) {
  return find_type(type_name_of(type), type.location);
}

}  // namespace hw::sql
