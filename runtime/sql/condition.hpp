#pragma once

#include "runtime/sql/catalog.hpp"

// A condition that a user asks about, such as that of why-not. These run inside read_sql.
namespace hw::sql {

// A reference to the column at `place` of some rows. Unlike a query's own, it has no other
// identity.
BoundExprPtr column_at(std::size_t place, Type type);
// The layout in which the columns that `expr` reads are at their places.
RowLayout layout_by_place(const BoundExprs& exprs);

// The AND terms of a condition on the columns of `stream`, which are referred to by place. They
// borrow from `script`, which this fills.
BoundExprs bind_condition(std::string_view text, std::string_view stream,
                          std::span<const RelationColumn> columns, Catalog& catalog,
                          tree::Script& script);

// The text of each AND term of a condition, as its author wrote it.
std::vector<std::string> written_terms(const QueryText& query, const BoundExprs& terms);

}  // namespace hw::sql
