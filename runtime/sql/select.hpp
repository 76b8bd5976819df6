#pragma once

#include <optional>

#include "runtime/sql/grouping.hpp"

namespace hw::sql {

// One SELECT, with its names resolved. Binding and planning are separate steps, because a UNION may
// change the types of its columns in between.
class BoundSelect {
 public:
  BoundSelect(Catalog& catalog, const PgQuery__SelectStmt& written, SqlLocation location);

  SqlLocation location() const { return location_; }
  BoundExprs& columns() { return columns_; }

  Relation plan(PlanBuilder& builder, std::uint32_t stream) const;

 private:
  void bind_target(const Binder& binder, const PgQuery__ResTarget& target);
  BoundExprPtr bind_key(const Binder& binder, const ParseNode& key) const;
  void add_column(std::string name, BoundExprPtr expr, SqlLocation location);

  SqlLocation location_;
  FromItem from_;
  BoundExprs columns_;
  std::vector<RelationColumn> output_columns_;
  Grouping grouping_;
  bool is_grouped_ = false;
};

}  // namespace hw::sql
