#pragma once

#include "runtime/sql/bound_expr.hpp"
#include "runtime/sql/parse_tree.hpp"

// Binding constants, casts and type names.
namespace hw::sql {

BoundExprPtr bind_constant(const PgQuery__AConst& constant);
BoundExprPtr bind_cast(const BoundExprPtr& value, const PgQuery__TypeName& type,
                       SqlLocation location);
Type column_type(const PgQuery__TypeName& type);

}  // namespace hw::sql
