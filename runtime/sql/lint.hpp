#pragma once

#include "runtime/sql/from_item.hpp"

// Checks of bound expressions, which add to the catalog's warnings and change nothing else.
namespace hw::sql {

// Runs every check that looks at one node and its children, on each node of `expr`.
void lint_expression(Catalog& catalog, const BoundExpr& expr);

// Warns about each part of `condition` that only a group with no rows could satisfy. `from` and
// `keys` are those of its SELECT, and shape the query that the warning offers instead.
void lint_empty_groups(Catalog& catalog, const BoundExpr& condition, const FromItem& from,
                       const BoundExprs& keys);

}  // namespace hw::sql
