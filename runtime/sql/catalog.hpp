#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/sql/plan_builder.hpp"
#include "runtime/sql/settings.hpp"
#include "runtime/sql/warnings.hpp"
#include "runtime/syntax/tree.hpp"

namespace hw::sql {

struct TypedName {
  std::string name;
  Type type;
  SqlLocation location = 0;
};

// The event time of a stream of Flink's that has no WATERMARK. All its rows have the same.
inline constexpr std::string_view kNoTimeColumn = "$time";

// The state that the statements of one query share: the names declared so far, and the plan.
struct Catalog {
  // A reference to a new column.
  BoundExprPtr add_column(std::string name, Type type, SqlLocation location,
                          ValueFacts facts = {}) {
    return make_expr({.kind = ExprKind::column,
                      .type = type,
                      .location = location,
                      .text = std::move(name),
                      .number = next_column++,
                      .facts = facts});
  }

  const UserFunctions& functions;
  QuerySettings settings{};
  Warnings warnings{};
  PlanBuilder builder{};
  std::map<std::string, Relation, std::less<>> relations{};      // tables and views
  std::set<std::string> sinks{};                                 // the tables that INSERT fills
  std::vector<std::pair<std::string, Relation>> with_queries{};  // in scope, innermost last
  std::vector<std::vector<TypedName>> row_types{};  // the fields of each kRow, by its parameter
  std::int64_t next_column = 0;                     // the next unused column id
};

// Plans a CREATE TABLE.
Relation plan_table(Catalog& catalog, const tree::CreateTable& table, std::uint32_t stream);
// The columns that an INSERT fills, with each ROW flattened into its fields.
std::vector<TypedName> inserted_columns(Catalog& catalog, const tree::CreateTable& table);

// Plans a view or subquery as a new stream. Its `columns` are new names for its first ones.
Relation plan_stream(Catalog& catalog, const tree::NamedQuery& view, StreamRole role);
// Plans the INSERTs into one table of Flink's as an output with that table's columns.
Relation plan_inserts(Catalog& catalog, const tree::CreateTable& table,
                      std::span<const tree::NamedQuery* const> inserts);

void rename_columns(std::vector<RelationColumn>& columns, const tree::Names& aliases,
                    SqlLocation location);

}  // namespace hw::sql
