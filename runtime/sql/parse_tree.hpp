#pragma once

#include <pg_query/pg_query.pb-c.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/sql/refusal.hpp"

// Reading libpg_query's parse tree.
namespace hw::sql {

using ParseNode = PgQuery__Node;
using ParseNodes = std::span<ParseNode* const>;

inline ParseNodes items_of(const ParseNode& list) { return {list.list->items, list.list->n_items}; }

// The text of a name, or of one part of a dotted name. Gives "*" for a star.
inline std::string_view name_of(const ParseNode& node) {
  return node.node_case == PG_QUERY__NODE__NODE_STRING ? node.string->sval : "*";
}

// The name of a function, type or operator. Refuses any schema but pg_catalog, which the grammar
// adds itself.
std::string_view unqualified(ParseNodes names, SqlLocation location);

// Where a node of the tree was written. If it has no location, that of its first descendant that
// has one.
SqlLocation location_of(const ProtobufCMessage& message, SqlLocation otherwise = 0);
inline SqlLocation location_of(const ParseNode& node, SqlLocation otherwise = 0) {
  return location_of(node.base, otherwise);
}

// Refuses a node in which any field outside `fields` is set, so that no clause is silently ignored.
void allow_only(const ProtobufCMessage& message, std::initializer_list<std::string_view> fields,
                SqlLocation location);

}  // namespace hw::sql
