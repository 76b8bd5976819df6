#pragma once

#include <memory>

#include "runtime/sql/binder.hpp"
#include "runtime/sql/catalog.hpp"
#include "runtime/sql/select_builder.hpp"

namespace hw::sql {

// A FROM clause, or a part of one, with its names resolved.
struct FromItem {
  enum class Kind {
    relation,
    join,  // a RIGHT JOIN has its sides swapped
    full_join,
    exists,  // gives the left rows that have a partner or, if it keeps the unmatched, only those
    asof_join,
    unnest,  // it has no right side
  };

  Kind kind = Kind::relation;
  SqlLocation location = 0;
  Scope scope;
  std::int64_t first_column = 0;  // its columns have the ids in [first_column, end_column)
  std::int64_t end_column = 0;
  std::vector<std::shared_ptr<const WindowSpec>> window_specs;

  Relation relation;
  BoundExprs columns;  // of a relation; of an unnest, the element and its place

  std::unique_ptr<FromItem> left;
  std::unique_ptr<FromItem> right;
  bool keeps_unmatched = false;
  BoundExprs on;
  std::optional<Duration> ttl;
  BoundExprPtr as_of;  // FOR SYSTEM_TIME AS OF
  BoundExprPtr array;  // of an unnest

  // Whether every column that `expr` reads comes from this item.
  bool supplies(const BoundExpr& expr) const {
    return expr.least_column >= first_column && expr.greatest_column < end_column;
  }
};

// ---- from_item.cpp

FromItem bind_from(Catalog& catalog, const tree::TableRefs& items);
FromItem bind_item(Catalog& catalog, const tree::TableRef& item);
// A join of the two with no condition. Their scopes stay with them.
FromItem pair_up(Catalog& catalog, FromItem::Kind kind, FromItem left, FromItem right);

// Binds a WHERE or an ON, which may be null, and splits it at each AND.
BoundExprs bind_conjuncts(const Binder& binder, const tree::Expr* condition,
                          std::string_view clause);

// ---- subqueries.cpp

// The same for a WHERE, whose tests of subqueries become joins that are added to `from`. `outer` is
// the scope of the query around it, if any.
BoundExprs bind_where(Catalog& catalog, FromItem& from, const tree::Expr* where,
                      const Scope* outer = nullptr);

// ---- unnest.cpp

bool is_unnest(const tree::TableRef& item);
// `join` is null if a comma joins the two.
FromItem bind_unnest(Catalog& catalog, FromItem source, const tree::TableRef& item,
                     const tree::TableRef* join);

// ---- match.cpp

// Plans a MATCH_RECOGNIZE as a new stream.
Relation plan_match(Catalog& catalog, const tree::TableRef& item);

// ---- Planning

// Plans the item, and pushes each of `filters` as far down as it can go. The result has the
// columns that `wanted` reads.
SelectBuilder plan_from_item(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted);
// The same for one kind of item.
SelectBuilder plan_asof_join(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                             const BoundExprs& filters, const BoundExprs& wanted);
SelectBuilder plan_unnest(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                          const BoundExprs& filters, const BoundExprs& wanted);

}  // namespace hw::sql
