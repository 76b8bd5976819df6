#pragma once

#include "runtime/sql/grouping.hpp"

namespace hw::sql {

// One SELECT, with its names resolved. Binding and planning are separate steps, because a UNION or
// an INSERT may change its columns in between.
class BoundSelect {
 public:
  BoundSelect(Catalog& catalog, const tree::Select& written);

  SqlLocation location() const { return location_; }
  BoundExprs& columns() { return columns_; }
  // Replaces the select list. `names` has one for each of `columns`.
  void set_columns(BoundExprs columns, std::span<const TypedName> names);

  Relation plan(PlanBuilder& builder, std::uint32_t stream) const;

 private:
  void bind_target(const Binder& binder, const tree::Target& target);
  void bind_star(const Binder& binder, const tree::Target& target);
  void add_column(std::string name, BoundExprPtr expr, SqlLocation location);
  BoundExprPtr bind_key(const Binder& binder, const tree::Expr& key) const;
  void bind_qualify(Binder binder, const tree::Expr& condition);
  void group_by_all_columns(SqlLocation distinct);

  SqlLocation location_;
  FromItem from_;
  BoundExprs columns_;
  std::vector<RelationColumn> output_columns_;
  std::vector<std::string> processing_times_;
  Grouping grouping_;
  bool is_grouped_ = false;
  BoundExprs qualify_;  // split at each AND
};

}  // namespace hw::sql
