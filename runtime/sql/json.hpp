#pragma once

#include "runtime/sql/catalog.hpp"

// Reading JSON, and the arrays, maps and rows that are stored as JSON.
namespace hw::sql {

// The value of `type` that a part of some JSON stands for. A time with no offset is in the query's
// zone.
BoundExprPtr from_json(const BoundExprPtr& json, Type type, const QuerySettings& settings);
// `kind` is value, object, array or scalar.
BoundExprPtr is_json(const BoundExprPtr& text, std::string_view kind);

// array[1], map['key'] or json['key'].
BoundExprPtr subscript(const BoundExprPtr& whole, const BoundExprPtr& index,
                       const QuerySettings& settings, SqlLocation location);
// Of a value whose type is a kRow.
BoundExprPtr field_of(const Catalog& catalog, const BoundExprPtr& row, const tree::Name& field);

// The part that some keys or indexes lead to, as JSON or as text.
BoundExprPtr follow_path(BoundExprPtr json, std::span<const BoundExprPtr> steps, bool gives_text);
// The steps of PostgreSQL's '{a,0,b}'.
BoundExprs read_path_literal(const BoundExpr& path);

}  // namespace hw::sql
