#pragma once

#include <string>
#include <vector>

#include "runtime/sql/bound_expr.hpp"
#include "runtime/sql/catalog.hpp"

namespace hw::sql {

// A column that expressions can refer to, as `column` or `qualifier.column`.
struct ScopeColumn {
  std::string qualifier;
  std::string column;
  BoundExprPtr expr;
  bool needs_qualifier = false;  // hidden behind the merged column of a USING
};
using Scope = std::vector<ScopeColumn>;

// Turns parsed expressions into BoundExprs: resolves names in `scope`, and checks types.
struct Binder {
  const Scope& scope;
  Catalog& catalog;
  ParseNodes windows{};  // from a WINDOW clause

  BoundExprPtr bind(const ParseNode& node) const;
  BoundExprs bind_all(ParseNodes nodes) const;

  // find_column gives null if there is no such column, and bind_column refuses the query.
  // `qualifier` may be empty.
  BoundExprPtr find_column(std::string_view qualifier, std::string_view column,
                           SqlLocation location) const;
  BoundExprPtr bind_column(std::string_view qualifier, std::string_view column,
                           SqlLocation location) const;
  // Refuses a qualifier that names nothing in FROM.
  void check_qualifier(std::string_view qualifier, SqlLocation location) const;
};

BoundExprPtr bind_operator(const Binder& binder, const PgQuery__AExpr& operation);
BoundExprPtr bind_call(const Binder& binder, const PgQuery__FuncCall& call);

// Binds a comparison: =, <>, <, <=, > or >=. The last two become < and <=, with the operands
// swapped.
BoundExprPtr compare(std::string_view comparison, const BoundExprPtr& left,
                     const BoundExprPtr& right, SqlLocation location);

// Refuses `expr` if it contains a node of `kind`, an aggregate or a lag, which `clause` does not
// allow.
void forbid_kind(ExprKind kind, const BoundExprPtr& expr, std::string_view clause);

}  // namespace hw::sql
