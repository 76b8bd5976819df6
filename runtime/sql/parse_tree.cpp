#include "runtime/sql/parse_tree.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace hw::sql {
namespace {

using FieldDescriptor = ProtobufCFieldDescriptor;

constexpr std::string_view kNoLimit =
    "LIMIT, OFFSET and FETCH are not supported, as a stream has no end; filter with WHERE, or "
    "stop reading results";
constexpr std::string_view kNoConstraints =
    "constraints and defaults are not supported; remove this, and check rows with WHERE or fill "
    "them in with coalesce";
constexpr std::string_view kNoDirection =
    "lag follows time forwards; write ORDER BY with the time column alone";
constexpr std::string_view kNoSchemas = "there are no schemas or catalogs; write the name alone";
constexpr std::string_view kNoFrame = "lag takes no frame; remove ROWS, RANGE or GROUPS";

// What allow_only says about a field that is set, by the field's name.
constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
    {"distinct_clause",
     "SELECT DISTINCT would keep every row for ever; GROUP BY the columns and a window instead"},
    {"sort_clause", "ORDER BY is not supported, as a stream has no end to sort by; remove it"},
    {"limit_count", kNoLimit},
    {"limit_offset", kNoLimit},
    {"limit_option", kNoLimit},
    {"into_clause", "SELECT INTO is not supported; write CREATE VIEW name AS SELECT ..."},
    {"values_lists", "VALUES is not supported; declare a lookup table, which has no event_time"},
    {"locking_clause", "there are no locks; remove FOR UPDATE or FOR SHARE"},
    {"recursive", "WITH RECURSIVE is not supported; a query can read only what comes before it"},
    {"constraints", kNoConstraints},
    {"coll_clause", "COLLATE is not supported; text is ordered by its bytes"},
    {"array_bounds", "arrays are not supported; use a row for each element"},
    {"schemaname", kNoSchemas},
    {"catalogname", kNoSchemas},
    {"is_natural", "NATURAL JOIN is not supported; name the columns with USING or ON"},
    {"lateral", "LATERAL is not supported; write a JOIN with ON"},
    {"agg_order",
     "ORDER BY in a call is not supported; remove it: first and last go by the window's time"},
    {"sortby_dir", kNoDirection},
    {"sortby_nulls", kNoDirection},
    {"start_offset", kNoFrame},
    {"end_offset", kNoFrame},
    {"inh_relations", "INHERITS is not supported; list the columns"},
    {"partspec", "PARTITION BY is not supported on a table; each of its inputs is a partition"},
    {"skip_data", "WITH NO DATA is not supported; remove it"},
    {"options", "a view takes no options; remove WITH (...)"},
};

template <class T>
T read(const ProtobufCMessage& message, unsigned offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&message) + offset);
}

std::span<const FieldDescriptor> fields_of(const ProtobufCMessage& message) {
  return {message.descriptor->fields, message.descriptor->n_fields};
}

// The first message in a field, if it has one.
const ProtobufCMessage* first_in(const ProtobufCMessage& message, const FieldDescriptor& field) {
  if (field.type != PROTOBUF_C_TYPE_MESSAGE) return nullptr;
  if (field.label == PROTOBUF_C_LABEL_REPEATED) {
    if (read<std::size_t>(message, field.quantifier_offset) == 0) return nullptr;
    return *read<const ProtobufCMessage* const*>(message, field.offset);
  }
  if ((field.flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0 &&
      read<std::uint32_t>(message, field.quantifier_offset) != field.id) {
    return nullptr;
  }
  return read<const ProtobufCMessage*>(message, field.offset);
}

// Whether the query wrote this field. Numeric fields only hold locations and the like, and never
// count. An enum's default is its first value, 1.
bool is_set(const ProtobufCMessage& message, const FieldDescriptor& field) {
  switch (field.type) {
    case PROTOBUF_C_TYPE_BOOL:
      return read<protobuf_c_boolean>(message, field.offset) != 0;
    case PROTOBUF_C_TYPE_ENUM:
      return read<int>(message, field.offset) > 1;
    case PROTOBUF_C_TYPE_STRING:
      return *read<const char*>(message, field.offset) != '\0';
    default:
      return first_in(message, field) != nullptr;
  }
}

}  // namespace

std::string_view unqualified(ParseNodes names, SqlLocation location) {
  if (names.size() > (name_of(*names.front()) == "pg_catalog" ? 2U : 1U)) {
    refuse(location, "{}", kNoSchemas);
  }
  return name_of(*names.back());
}

SqlLocation location_of(const ProtobufCMessage& message, SqlLocation otherwise) {
  const FieldDescriptor* own =
      protobuf_c_message_descriptor_get_field_by_name(message.descriptor, "location");
  if (own != nullptr && read<SqlLocation>(message, own->offset) > 0) {
    return read<SqlLocation>(message, own->offset);
  }
  for (const FieldDescriptor& field : fields_of(message)) {
    const ProtobufCMessage* part = first_in(message, field);
    if (const SqlLocation location = part == nullptr ? -1 : location_of(*part, -1); location >= 0)
      return location;
  }
  return otherwise;
}

void allow_only(const ProtobufCMessage& message, std::initializer_list<std::string_view> fields,
                SqlLocation location) {
  for (const FieldDescriptor& field : fields_of(message)) {
    if (!is_set(message, field) || std::count(fields.begin(), fields.end(), field.name) > 0)
      continue;
    if (const ProtobufCMessage* part = first_in(message, field))
      location = location_of(*part, location);
    for (const auto& [name, advice] : kAdvice) {
      if (name == field.name) refuse(location, "{}", advice);
    }
    std::string clause = field.name;
    std::replace(clause.begin(), clause.end(), '_', ' ');
    refuse(location, "this clause ({}) is not supported here; remove it", clause);
  }
}

}  // namespace hw::sql
