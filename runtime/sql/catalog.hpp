#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/sql/draft.hpp"
#include "runtime/sql/tree.hpp"

namespace hw::sql {

// All that the statements of one query share.
struct Catalog {
  const UserFunctions& functions;
  Draft draft{};
  std::map<std::string, Relation, std::less<>> relations{};      // tables and views
  std::vector<std::pair<std::string, Relation>> with_queries{};  // in scope, innermost last
  std::int64_t next_column = 0;                                  // ids are never reused
};

Relation plan_table(Catalog& catalog, const PgQuery__CreateStmt& table, std::uint32_t stream);

// Plans a view or subquery as a new stream. `aliases` rename its first columns.
Relation plan_stream(Catalog& catalog, const Node& query, std::string_view name, Role role,
                     Nodes aliases, Place place);

void rename_columns(std::vector<Attribute>& columns, Nodes aliases, Place place);

}  // namespace hw::sql
