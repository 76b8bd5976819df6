// The precompiled header of the SQL planner: the usual one, the parser's tree, and the planner's
// own base, which every source there includes.

#include "runtime/pch/standard.hpp"
#include "runtime/sql/bound_expr.hpp"
#include "runtime/syntax/tree.hpp"
