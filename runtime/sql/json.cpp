#include "runtime/sql/json.hpp"

#include "runtime/expr/casts.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {

BoundExprPtr from_json(const BoundExprPtr& json, Type type, const QuerySettings& settings) {
  const SqlLocation location = json->location;
  if (type == kJson) return json;
  // The text of an array or object is itself, and null becomes NULL.
  const BoundExprPtr text = json->is_call("->") ? call("->>", json->children, location)
                                                : call(kJsonAsText, {json}, location);
  if (type == Type::timestamp && !settings.time_zone.empty()) {
    return call("cast", {text, make_text(settings.time_zone, location)}, location);
  }
  return is_stored_as_json(type) ? retyped(text, type) : cast(text, type, location);
}

BoundExprPtr is_json(const BoundExprPtr& text, std::string_view kind) {
  const SqlLocation location = text->location;
  const BoundExprPtr value = retyped(coerce(default_to_text(text), kJson, "IS JSON"), Type::text);
  const BoundExprPtr json = try_or_null(cast(value, kJson, location));
  if (kind == "value") return negate(is_null(json));
  const BoundExprPtr found = call("json_typeof", {json}, location);
  const auto is = [&](std::string_view name) {
    return call("=", {found, make_text(name, location)}, location);
  };
  const BoundExprPtr no = make_boolean(false, location);
  if (kind != "scalar") return make_coalesce({is(kind), no}, location);
  return make_case({is("object"), no, is("array"), no, negate(is_null(json))}, "IS JSON", location);
}

BoundExprPtr subscript(const BoundExprPtr& whole, const BoundExprPtr& index,
                       const QuerySettings& settings, SqlLocation location) {
  if (whole->type == kJson) return call("->", {whole, index}, location);
  if (container_of(whole->type) == Container::map) {
    return from_json(call("->", {whole, coerce(index, Type::text, "a MAP's key")}, location),
                     element_of(whole->type), settings);
  }
  if (container_of(whole->type) != Container::array) {
    refuse(location, "{} has no elements; [ ] is for arrays, maps and JSON", sql_name(whole->type));
  }
  // SQL counts from 1, and has nothing before that. JSON counts from 0, and back from the end.
  const BoundExprPtr place = coerce(index, Type::bigint, "an array's index");
  const BoundExprPtr one = make_integer(1, location);
  BoundExprPtr from_zero = call("-", {place, one}, location);
  if (!place->is_value() || place->number < 1) {
    from_zero = make_case({call("<=", {one, place}, location), from_zero, make_null(location)},
                          "an index", location);
  }
  return from_json(call("->", {whole, from_zero}, location), element_of(whole->type), settings);
}

BoundExprPtr field_of(const Catalog& catalog, const BoundExprPtr& row, const tree::Name& field) {
  if (!is_kind(row->type, kRow)) {
    refuse(field.location, "{} has no fields{}", sql_name(row->type),
           row->type == kJson ? fmt::format("; write ->> '{}'", field.text) : "");
  }
  std::vector<std::string_view> known;
  for (const TypedName& declared : catalog.row_types[parameter_of(row->type)]) {
    known.push_back(declared.name);
    if (declared.name != field.text) continue;
    return from_json(call("->", {row, make_text(field.text, field.location)}, field.location),
                     declared.type, catalog.settings);
  }
  refuse(field.location, "this ROW has no field {}{}", field.text, suggest(field.text, known));
}

BoundExprPtr follow_path(BoundExprPtr json, std::span<const BoundExprPtr> steps, bool gives_text) {
  const SqlLocation location = json->location;
  if (steps.size() > kMaxPathSteps)
    refuse(location, "a path may have up to {} steps", kMaxPathSteps);
  json = coerce(json, kJson, "a path");
  for (const BoundExprPtr& step : steps) json = call("#>", {json, step}, location);
  return gives_text ? call(kJsonAsText, {json}, location) : json;
}

BoundExprs read_path_literal(const BoundExpr& path) {
  std::string_view rest = trimmed(path.text);
  if (!path.is_untyped || !rest.starts_with('{') || !rest.ends_with('}') ||
      rest.find('"') != rest.npos) {
    refuse(path.location, "write the path here as '{{key,0,key}}', or use -> for each step");
  }
  BoundExprs steps;
  for (rest = rest.substr(1, rest.size() - 2); !rest.empty() && steps.size() <= kMaxPathSteps;) {
    const std::size_t end = std::min(rest.find(','), rest.size());
    steps.push_back(make_text(trimmed(rest.substr(0, end)), path.location));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return steps;
}

}  // namespace hw::sql
