#pragma once

#include <memory>

#include "runtime/sql/binder.hpp"
#include "runtime/sql/catalog.hpp"
#include "runtime/sql/select_builder.hpp"

namespace hw::sql {

// A FROM clause, or a part of one, with its names resolved: either one relation, or a join of two
// FromItems.
struct FromItem {
  SqlLocation location = 0;
  Scope scope;
  std::int64_t first_column = 0;  // its columns have the ids in [first_column, end_column)
  std::int64_t end_column = 0;
  std::vector<std::shared_ptr<const WindowSpec>> window_specs;

  // For a relation:
  Relation relation;
  BoundExprs columns;

  // For a join:
  std::unique_ptr<FromItem> left;
  std::unique_ptr<FromItem> right;
  bool keeps_unmatched = false;
  BoundExprs on;

  // Whether every column that `expr` reads comes from this item.
  bool supplies(const BoundExpr& expr) const {
    return expr.least_column >= first_column && expr.greatest_column < end_column;
  }
};

FromItem bind_from(Catalog& catalog, ParseNodes items);

// Binds a WHERE or an ON, which may be null, and splits it at each AND.
BoundExprs bind_conjuncts(Catalog& catalog, const Binder& binder, const ParseNode* condition,
                          std::string_view clause);

// Plans the item's joins, and pushes each of `filters` as far down as it can go. The result has the
// columns that `wanted` reads.
SelectBuilder plan_from_item(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted);

}  // namespace hw::sql
