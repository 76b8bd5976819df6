#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/sql/parse_tree.hpp"
#include "runtime/sql/plan_builder.hpp"
#include "runtime/sql/settings.hpp"
#include "runtime/sql/warnings.hpp"

namespace hw::sql {

// The state that the statements of one query share: the names declared so far, and the plan.
struct Catalog {
  const UserFunctions& functions;
  QuerySettings settings{};
  Warnings warnings{};
  PlanBuilder builder{};
  std::map<std::string, Relation, std::less<>> relations{};      // tables and views
  std::vector<std::pair<std::string, Relation>> with_queries{};  // in scope, innermost last
  std::int64_t next_column = 0;                                  // the next unused column id
};

// Plans a CREATE TABLE.
Relation plan_table(Catalog& catalog, const PgQuery__CreateStmt& table, std::uint32_t stream);

// Plans a view or subquery as a new stream. `aliases` are new names for its first columns.
Relation plan_stream(Catalog& catalog, const ParseNode& query, std::string_view name,
                     StreamRole role, ParseNodes aliases, SqlLocation location);

void rename_columns(std::vector<RelationColumn>& columns, ParseNodes aliases, SqlLocation location);

}  // namespace hw::sql
