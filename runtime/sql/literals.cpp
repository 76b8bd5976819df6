#include "runtime/sql/literals.hpp"

#include <charconv>
#include <utility>

#include "runtime/base/text.hpp"
#include "runtime/expr/months.hpp"
#include "runtime/sql/decimals.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

constexpr std::pair<std::string_view, Type> kTypes[] = {
    {"bool boolean", Type::boolean},
    {"bigint int integer smallint tinyint int8 int4 int2", Type::bigint},
    {"double float real float8 float4", Type::real},
    {"text varchar string", Type::text},
    {"bytea bytes blob varbinary", Type::bytes},
    {"timestamp timestamptz timestamp_ltz datetime", Type::timestamp},
    {"json jsonb", kJson},
};

bool is_decimal_name(const tree::TypeName& type) {
  return is_among(type.name.text, "decimal numeric dec");
}

Type bind_decimal(const tree::TypeName& type, bool is_flink) {
  const std::vector<std::int64_t>& given = type.modifiers;
  const Digits digits{given.empty() ? (is_flink ? 10 : 0) : static_cast<int>(given[0]),
                      given.size() < 2 ? 0 : static_cast<int>(given[1])};
  if (digits.is_valid()) return decimal_type(digits);
  refuse(type.name.location,
         "a DECIMAL has from 1 to 38 digits, of which some follow the point; write DECIMAL(12, 2), "
         "for example, or use DOUBLE PRECISION");
}

Type bind_nested(Catalog& catalog, const tree::TypeName& type) {
  const SqlLocation location = type.name.location;
  if (type.name.text == "row") {
    std::vector<TypedName> fields;
    fields.reserve(type.fields.size());
    for (const auto& [name, field_type] : type.fields) {
      fields.push_back({name.text, column_type(catalog, *field_type), name.location});
    }
    if (catalog.row_types.size() == kMaxStreams)
      refuse(location, "a query may have up to {} ROW types", kMaxStreams);
    catalog.row_types.push_back(std::move(fields));
    return with_parameter(kRow, catalog.row_types.size() - 1);
  }
  const bool is_map = type.name.text == "map";
  if (is_map && column_type(catalog, *type.fields[0].type) != Type::text) {
    refuse(location, "the keys of a MAP must be text, as those of a JSON object are");
  }
  const Type element = column_type(catalog, *type.fields.back().type);
  if (!can_be_element(element)) refuse(location, "arrays and maps nest up to 4 deep; use JSON");
  return contained_in(is_map ? Container::map : Container::array, element);
}

BoundExprPtr bind_number(const tree::Expr& written, bool is_flink) {
  const std::string_view digits = written.text;
  Value value{Type::bigint};
  const auto whole = std::from_chars(digits.begin(), digits.end(), value.integer);
  if (whole.ec == std::errc() && whole.ptr == digits.end()) {
    return make_constant(Type::bigint, value, written.location);
  }
  if (std::from_chars(digits.begin(), digits.end(), value.real).ec != std::errc()) {
    refuse(written.location, "this number is out of range for DOUBLE PRECISION");
  }
  const BoundExprPtr real = make_expr({.type = Type::real,
                                       .location = written.location,
                                       .real = value.real,
                                       .written_digits = digits});
  const BoundExprPtr exact = is_flink ? as_decimal(real) : nullptr;
  return exact ? exact : real;
}

// The text of INTERVAL '10' MINUTE or INTERVAL '1 12:30' DAY TO MINUTE, with its units inside.
// Empty if it does not fit them.
std::string with_units(std::string_view text, const tree::Names& units) {
  const std::string& first = units.front().text;
  if (units.size() == 1) {
    // PostgreSQL silently drops the fraction of any unit but seconds, so that is refused.
    const bool fits =
        text.find_first_not_of(first.starts_with("second") ? "0123456789-." : "0123456789-") ==
        text.npos;
    return fits ? fmt::format("{} {}", text, first) : "";
  }
  constexpr std::string_view kUnits[] = {"year", "month", "day", "hour", "minute", "second"};
  const std::string_view sign = text.substr(0, text.starts_with('-') ? 1 : 0);
  text.remove_prefix(sign.size());
  std::string spelt;
  for (const auto* unit = std::ranges::find(kUnits, first); unit != std::end(kUnits); ++unit) {
    const std::size_t end = text.find_first_of("- :");
    spelt += fmt::format("{}{} {} ", sign, text.substr(0, end), *unit);
    if (end == text.npos) return *unit == units.back().text ? spelt : "";
    text.remove_prefix(end + 1);
  }
  return {};
}

BoundExprPtr bind_interval(const BoundExprPtr& value, const tree::Names& units,
                           SqlLocation location) {
  if (units.empty())
    return value->is_untyped ? as_interval(value) : cast(value, kInterval, location);
  const std::string text = value->is_untyped ? with_units(value->text, units) : "";
  if (!parse_duration(text) && !parse_months(text)) {
    refuse(location, "write the unit inside the quotes, as in INTERVAL '90 minutes'");
  }
  return as_interval(
      make_expr({.type = Type::text, .location = location, .text = text, .is_untyped = true}));
}

// round(x::numeric, 2) is the usual way to round in PostgreSQL.
BoundExprPtr cast_to_bare_numeric(Catalog& catalog, const BoundExprPtr& value,
                                  const tree::Expr& written) {
  if (is_decimal(value->type)) return value;
  catalog.warnings.add(written.type->name.location,
                       "numeric without digits is DOUBLE PRECISION here, which is not exact; write "
                       "DECIMAL(38, 6) or the like for exact digits, or ::float8");
  return cast(value, Type::real, written.location);
}

BoundExprPtr cast_to_type(Catalog& catalog, const BoundExprPtr& value, const tree::Expr& written) {
  const tree::TypeName& type = *written.type;
  const QuerySettings& settings = catalog.settings;
  const SqlLocation location = written.location;
  if (type.name.text == "interval") return bind_interval(value, type.units, location);
  const bool is_flink = settings.dialect == Dialect::flink;
  if (is_decimal_name(type) && type.modifiers.empty() && !is_flink) {
    return cast_to_bare_numeric(catalog, value, written);
  }
  const Type target = column_type(catalog, type);
  if (!is_flink && !type.modifiers.empty() && !is_decimal(target) && type.name.text != "float") {
    refuse(type.name.location,
           "a cast takes no length or precision; remove it, and use round, left or date_trunc");
  }
  BoundExprPtr made = is_flink ? cast_as_flink(value, target, settings, location) : nullptr;
  if (target == Type::timestamp && value->type == Type::text && !value->is_untyped &&
      !settings.time_zone.empty()) {
    made = call("cast", {value, make_text(settings.time_zone, location)}, location);
  }
  if (target == Type::timestamp && value->type == kJson) made = from_json(value, target, settings);
  if (!made) made = cast(value, target, location);
  return is_flink && type.modifiers.size() == 1 ? cut_as_flink(made, type.modifiers[0]) : made;
}

}  // namespace

BoundExprPtr bind_constant(const tree::Expr& constant, const QuerySettings& settings) {
  using Kind = tree::Expr::Kind;
  const SqlLocation location = constant.location;
  if (constant.kind == Kind::null) return make_null(location);
  if (constant.kind == Kind::boolean) return make_boolean(constant.text == "true", location);
  if (constant.kind == Kind::number)
    return bind_number(constant, settings.dialect == Dialect::flink);
  const bool is_bytes = constant.kind == Kind::bytes;
  const BoundExprPtr quoted = make_expr({.type = Type::text,
                                         .location = location,
                                         .text = (is_bytes ? "\\x" : "") + constant.text,
                                         .is_untyped = true,
                                         .time_zone = settings.time_zone});
  return is_bytes ? cast(quoted, Type::bytes, location) : quoted;
}

BoundExprPtr as_interval(const BoundExprPtr& value) {
  if (!value->is_untyped) return value;
  const std::optional<std::int64_t> months = parse_months(value->text);
  if (months) return make_constant(kMonths, {Type::bigint, *months}, value->location);
  const std::string lower = ascii_lower(value->text);
  if (lower.find("mon") != lower.npos || lower.find("year") != lower.npos) {
    refuse(value->location,
           "an INTERVAL is whole months and years, up to 100 years, or else a fixed length; for "
           "both, add one after the other");
  }
  return cast(value, kInterval, value->location);
}

BoundExprPtr bind_cast(Catalog& catalog, const BoundExprPtr& value, const tree::Expr& written) {
  // A quoted literal that cannot be read would be refused, where TRY_CAST promises NULL.
  const bool is_tried =
      written.text == "try_cast" && value->is_untyped && written.type->name.text != "interval";
  const BoundExprPtr made =
      cast_to_type(catalog, is_tried ? default_to_text(value) : value, written);
  // After a cast, the type is the same in PostgreSQL.
  return amended(written.text == "try_cast" ? try_or_null(made) : made, [](BoundExpr& expr) {
    expr.facts.is_fractional_in_postgres = false;
    expr.written_digits = {};
  });
}

Type column_type(Catalog& catalog, const tree::TypeName& type) {
  const std::string& name = type.name.text;
  const bool is_flink = catalog.settings.dialect == Dialect::flink;
  if (!type.fields.empty()) return bind_nested(catalog, type);
  if (is_decimal_name(type)) return bind_decimal(type, is_flink);
  for (const auto& [names, known] : kTypes) {
    if (is_among(name, names)) return known;
  }
  if (is_flink && is_among(name, "char binary")) return name == "char" ? Type::text : Type::bytes;

  std::string_view advice =
      "use BOOLEAN, BIGINT, DOUBLE PRECISION, DECIMAL(p, s), TEXT, BYTEA, TIMESTAMP or JSON";
  if (is_among(name, "date time")) {
    advice = is_flink ? "use TIMESTAMP, and FLOOR(t TO DAY) or DATE_FORMAT(t, 'yyyy-MM-dd')"
                      : "use TIMESTAMP, and date_trunc('day', t) for a time's day";
  }
  refuse(type.name.location, "the type {} is not supported; {}", name, advice);
}

}  // namespace hw::sql
