#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/sql/bound_expr.hpp"
#include "runtime/sql/catalog.hpp"

namespace hw::sql {

// A column that expressions can refer to, as `column` or `qualifier.column`. A field of a ROW
// column is a column of its own, with dots in its name.
struct ScopeColumn {
  std::string qualifier;
  std::string column;
  BoundExprPtr expr;
  bool needs_qualifier = false;  // hidden behind the merged column of a USING
  bool is_synonym = false;       // a second name, which * leaves out
};
using Scope = std::vector<ScopeColumn>;

// Turns parsed expressions into BoundExprs: resolves names in `scope`, and checks types.
struct Binder {
  const Scope& scope;
  Catalog& catalog;
  std::span<const tree::Window* const> windows{};  // from a WINDOW clause
  const Scope* outer = nullptr;                    // for the names that `scope` lacks
  BoundExprPtr group_window{};  // a column of the window in Flink's GROUP BY TUMBLE(...)
  // Sees each expression first, and gives null to leave it to the binder.
  std::function<BoundExprPtr(const tree::Expr&)> intercept{};

  BoundExprPtr bind(const tree::Expr& node) const;
  BoundExprs bind_all(std::span<const tree::Expr* const> nodes) const;
  // For the few places where Flink's processing time may stand, as it needs no value there.
  BoundExprPtr bind_or_processing_time(const tree::Expr& node) const;

  bool is_flink() const { return catalog.settings.dialect == Dialect::flink; }

  // find_column gives null if there is no such column, and bind_column refuses the query.
  // `qualifier` may be empty.
  BoundExprPtr find_column(std::string_view qualifier, std::string_view column,
                           SqlLocation location) const;
  BoundExprPtr bind_column(std::string_view qualifier, std::string_view column,
                           SqlLocation location) const;
  BoundExprPtr bind_names(std::span<const tree::Name> names) const;
  // If the names are those of a ROW column, its fields, named as they are within it.
  Scope fields_of(std::span<const tree::Name> names) const;
  // Refuses a qualifier that names nothing in FROM.
  void check_qualifier(std::string_view qualifier, SqlLocation location) const;
};

// For symbols, IS DISTINCT FROM, IN (list), BETWEEN and LIKE.
BoundExprPtr bind_operator(const Binder& binder, const tree::Expr& operation);
BoundExprPtr bind_call(const Binder& binder, const tree::Expr& call);

// Binds a comparison: =, <>, <, <=, > or >=. The last two become < and <=, with the operands
// swapped.
BoundExprPtr compare(std::string_view comparison, const BoundExprPtr& left,
                     const BoundExprPtr& right, SqlLocation location);

// Refuses `expr` if it contains a node of `kind`, an aggregate or a window function, which `clause`
// does not allow.
void forbid_kind(ExprKind kind, const BoundExprPtr& expr, std::string_view clause);
// Refuses both kinds.
void require_row_value(const BoundExprPtr& expr, std::string_view clause);

}  // namespace hw::sql
