#include "bindings/connectors/bus/registry/avro_schema.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <map>

#include "bindings/connectors/rows/table.hpp"
#include "runtime/base/format.hpp"

namespace hw::connectors {
namespace {

using Logical = AvroType::Logical;
using simdjson::dom::element;
using TypePtr = std::shared_ptr<const AvroType>;

constexpr std::size_t kMostTypes = 100'000;
constexpr std::int64_t kMostPlaces = 1000;

struct TimeType {
  std::string_view name;
  avro_type_t base;
  Logical logical;
  std::int64_t ticks;
};

constexpr std::array<TimeType, 9> kTimeTypes{{
    {"date", AVRO_INT32, Logical::date, 0},
    {"time-millis", AVRO_INT32, Logical::time, 1000},
    {"time-micros", AVRO_INT64, Logical::time, 1'000'000},
    {"timestamp-millis", AVRO_INT64, Logical::timestamp, 1000},
    {"timestamp-micros", AVRO_INT64, Logical::timestamp, 1'000'000},
    {"timestamp-nanos", AVRO_INT64, Logical::timestamp, 1'000'000'000},
    {"local-timestamp-millis", AVRO_INT64, Logical::local_timestamp, 1000},
    {"local-timestamp-micros", AVRO_INT64, Logical::local_timestamp, 1'000'000},
    {"local-timestamp-nanos", AVRO_INT64, Logical::local_timestamp, 1'000'000'000},
}};

// As Avro prescribes, one that is unknown or does not suit its type is ignored.
void read_logical_type(element json, avro_type_t base, AvroType& type) {
  std::string_view name;
  if (json["logicalType"].get(name) != simdjson::SUCCESS) return;
  for (const TimeType& known : kTimeTypes) {
    if (known.name != name || known.base != base) continue;
    type.logical = known.logical;
    type.scale = known.ticks;
  }
  if (name != "decimal" || (base != AVRO_BYTES && base != AVRO_FIXED)) return;
  if (json["scale"].get(type.scale) != simdjson::SUCCESS) type.scale = 0;
  if (type.scale >= 0 && type.scale <= kMostPlaces) type.logical = Logical::decimal;
}

std::vector<std::string> keys_of(element field) {
  std::vector<std::string> keys;
  append_json_string(keys.emplace_back(), field["name"]);
  if (simdjson::dom::array aliases; field["aliases"].get(aliases) == simdjson::SUCCESS) {
    for (const element alias : aliases) append_json_string(keys.emplace_back(), alias);
  }
  return keys;
}

// Walks a schema's JSON beside what the library made of it.
class TypeReader {
 public:
  TypePtr read(element json, avro_schema_t schema) {
    if (is_avro_link(schema)) {
      const auto found = named_.find(avro_schema_link_target(schema));
      if (found == named_.end()) throw AvroError("a type holds itself, so it has no fixed columns");
      return found->second;
    }
    AvroType type;
    read_logical_type(json, avro_typeof(schema), type);
    read_parts(json, schema, type);
    measure(schema, type);
    return named_[schema] = std::make_shared<const AvroType>(std::move(type));
  }

 private:
  void read_parts(element json, avro_schema_t schema, AvroType& type) {
    const auto index = [&] { return static_cast<int>(type.parts.size()); };
    if (is_avro_record(schema)) {
      for (const element field : simdjson::dom::array(json["fields"])) {
        type.parts.push_back(
            {read(field["type"], avro_schema_record_field_get_by_index(schema, index())),
             keys_of(field)});
      }
      drop_taken_aliases(type);
    } else if (is_avro_union(schema)) {
      for (const element branch : simdjson::dom::array(json)) {
        type.parts.push_back({read(branch, avro_schema_union_branch(schema, index()))});
      }
    } else if (is_avro_array(schema)) {
      type.parts.push_back({read(json["items"], avro_schema_array_items(schema))});
    } else if (is_avro_map(schema)) {
      type.parts.push_back({read(json["values"], avro_schema_map_values(schema))});
    } else if (is_avro_enum(schema)) {
      for (const element symbol : simdjson::dom::array(json["symbols"])) {
        type.symbols.emplace_back(std::string_view(symbol));
      }
    }
  }

  // An old name may have been given to another field since.
  static void drop_taken_aliases(AvroType& record) {
    std::map<std::string, bool> taken;
    for (const AvroType::Part& field : record.parts) taken[field.keys[0]] = true;
    for (AvroType::Part& field : record.parts) {
      const auto is_taken = [&](const std::string& key) { return std::exchange(taken[key], true); };
      field.keys.erase(std::remove_if(field.keys.begin() + 1, field.keys.end(), is_taken),
                       field.keys.end());
    }
  }

  // These limits keep the work on a datum in proportion to its bytes.
  static void measure(avro_schema_t schema, AvroType& type) {
    type.takes_bytes = !is_avro_null(schema) && !is_avro_record(schema) &&
                       !(is_avro_fixed(schema) && avro_schema_fixed_size(schema) <= 0);
    for (const auto& [part, keys] : type.parts) {
      type.type_count += part->type_count * std::max<std::size_t>(keys.size(), 1);
      type.depth = std::max(type.depth, part->depth + (is_avro_union(schema) ? 0 : 1));
      type.takes_bytes |= part->takes_bytes;
    }
    if (is_avro_array(schema) && !type.parts[0].type->takes_bytes) {
      throw AvroError("an array's items hold nothing");
    }
    if (type.type_count > kMostTypes || type.depth > kMostJsonDepth) {
      throw AvroError(fmt::format("it is past the limit of {} types, or of {} levels", kMostTypes,
                                  kMostJsonDepth));
    }
  }

  std::map<avro_schema_t, TypePtr> named_;
};

}  // namespace

AvroSchema::AvroSchema(const std::string& text, const std::vector<std::string>& references) {
  // The library knows only the names in one schema, so all become the branches of a union.
  std::string all;
  for (const std::string& reference : references)
    all.append(all.empty() ? "[" : "").append(reference) += ',';
  all.append(text).append(references.empty() ? "" : "]");
  try {
    simdjson::dom::parser parser;
    const element json = parser.parse(all);
    if (avro_schema_from_json_length(all.data(), all.size(), &schema_) != 0) {
      throw AvroError(avro_strerror());
    }
    all_.reset(schema_);
    type_ = TypeReader().read(json, schema_);
  } catch (const simdjson::simdjson_error& error) {
    throw AvroError(error.what());
  }
  if (references.empty()) return;
  schema_ = avro_schema_union_branch(schema_, static_cast<int>(references.size()));
  type_ = TypePtr(type_->parts.back().type);
}

}  // namespace hw::connectors
