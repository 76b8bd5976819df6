#pragma once

#include "runtime/sql/catalog.hpp"

// Binding constants, casts and type names.
namespace hw::sql {

BoundExprPtr bind_constant(const tree::Expr& constant, const QuerySettings& settings);
// `value` is the bound operand of `written`.
BoundExprPtr bind_cast(Catalog& catalog, const BoundExprPtr& value, const tree::Expr& written);
Type column_type(Catalog& catalog, const tree::TypeName& type);

// A quoted constant as an INTERVAL, of a fixed length or of months. Anything else stays as it is.
BoundExprPtr as_interval(const BoundExprPtr& value);

}  // namespace hw::sql
