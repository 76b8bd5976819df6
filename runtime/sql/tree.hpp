#pragma once

#include <pg_query/pg_query.pb-c.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/sql/refusal.hpp"

// Reading libpg_query's parse tree.
namespace hw::sql {

using Node = PgQuery__Node;
using Nodes = std::span<Node* const>;

inline Nodes items_of(const Node& list) { return {list.list->items, list.list->n_items}; }

// Of a name, or a part of a dotted one.
inline std::string_view name_of(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_STRING ? node.string->sval : "*";
}

// Of a function, type or operator. Refuses any schema but the one that the grammar itself adds.
std::string_view unqualified(Nodes names, Place place);

// Where the message, or the first of its parts that knows, was written.
Place place_of(const ProtobufCMessage& message, Place otherwise = 0);
inline Place place_of(const Node& node, Place otherwise = 0) {
  return place_of(node.base, otherwise);
}

// Refuses a message that has any other field set, so that no clause can be ignored.
void allow_only(const ProtobufCMessage& message, std::initializer_list<std::string_view> fields,
                Place place);

}  // namespace hw::sql
