#pragma once

#include "runtime/sql/bound_expr.hpp"
#include "runtime/sql/parse_tree.hpp"
#include "runtime/sql/settings.hpp"

// Binding constants, casts and type names.
namespace hw::sql {

BoundExprPtr bind_constant(const PgQuery__AConst& constant, const QuerySettings& settings);
BoundExprPtr bind_cast(const BoundExprPtr& value, const PgQuery__TypeName& type,
                       const QuerySettings& settings, SqlLocation location);
Type column_type(const PgQuery__TypeName& type);

}  // namespace hw::sql
