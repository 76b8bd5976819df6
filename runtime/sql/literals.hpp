#pragma once

#include "runtime/sql/term.hpp"
#include "runtime/sql/tree.hpp"

// Constants and type names, as they are written.
namespace hw::sql {

TermPtr bind_constant(const PgQuery__AConst& constant);
TermPtr bind_cast(const TermPtr& value, const PgQuery__TypeName& type, Place place);
Type column_type(const PgQuery__TypeName& type);

}  // namespace hw::sql
