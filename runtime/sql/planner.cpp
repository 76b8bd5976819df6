#include "runtime/sql/planner.hpp"

#include "runtime/base/error.hpp"
#include "runtime/sql/catalog.hpp"
#include "runtime/sql/parser.hpp"

namespace hw {
namespace sql {
namespace {

// Checks the name of a new table or view. TEMPORARY is accepted, as nothing outlasts the query
// anyway.
std::string new_name(const Catalog& catalog, const PgQuery__RangeVar& name) {
  allow_only(name.base, {"relname", "inh", "relpersistence"}, name.location);
  if (catalog.relations.contains(name.relname)) {
    refuse(name.location, "there is already a table or view {}; choose another name", name.relname);
  }
  return name.relname;
}

// Notes what the table's options mean for the SELECTs that read it.
void add_table_facts(Relation& relation, const plan::Table& table) {
  const std::string& zone = table.options.at("time_zone");
  relation.lateness.of_watermark = table.lateness;
  for (RelationColumn& column : relation.columns) {
    column.facts.range.may_be_null = !column.timing.is_time();
    if (column.type == Type::timestamp && zone != "UTC" && zone != "Etc/UTC") {
      column.facts.zoned_table = relation.node;
    }
  }
}

void create_table(Catalog& catalog, const PgQuery__CreateStmt& table) {
  const std::string name = new_name(catalog, *table.relation);
  const std::uint32_t stream =
      catalog.builder.add_stream(name, StreamRole::table, table.relation->location);
  Relation relation = plan_table(catalog, table, stream);
  add_table_facts(relation, std::get<plan::Table>(catalog.builder.node(relation.node).operation));
  catalog.relations.emplace(name, std::move(relation));
}

void create_view(Catalog& catalog, const PgQuery__RangeVar& view, StreamRole role,
                 const ParseNode& query, ParseNodes aliases) {
  const std::string name = new_name(catalog, view);
  catalog.relations.emplace(name, plan_stream(catalog, query, name, role, aliases, view.location));
}

void create_materialized_view(Catalog& catalog, const PgQuery__CreateTableAsStmt& view,
                              SqlLocation location) {
  if (view.objtype != PG_QUERY__OBJECT_TYPE__OBJECT_MATVIEW) {
    refuse(location, "a table is an input, and has no query; write CREATE VIEW name AS SELECT ...");
  }
  allow_only(view.into->base, {"rel", "col_names"}, location);
  create_view(catalog, *view.into->rel, StreamRole::output, *view.query,
              {view.into->col_names, view.into->n_col_names});
}

void plan_result(Catalog& catalog, const Statement& statement, bool is_last) {
  if (!is_last) {
    refuse(statement.location,
           "only the last statement can be a bare SELECT; write CREATE VIEW name AS before it");
  }
  if (catalog.relations.contains("result")) {
    refuse(statement.location,
           "a bare SELECT is called result, and that name is taken; write CREATE VIEW name AS "
           "before it");
  }
  plan_stream(catalog, *statement.node, "result", StreamRole::output, {}, statement.location);
}

void plan_statement(Catalog& catalog, const Statement& statement, bool is_last) {
  const ParseNode& node = *statement.node;
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_CREATE_STMT:
      return create_table(catalog, *node.create_stmt);
    case PG_QUERY__NODE__NODE_VIEW_STMT: {
      const PgQuery__ViewStmt& view = *node.view_stmt;
      allow_only(view.base, {"view", "aliases", "query", "replace"}, statement.location);
      return create_view(catalog, *view.view, StreamRole::view, *view.query,
                         {view.aliases, view.n_aliases});
    }
    case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT:
      return create_materialized_view(catalog, *node.create_table_as_stmt, statement.location);
    case PG_QUERY__NODE__NODE_SELECT_STMT:
      return plan_result(catalog, statement, is_last);
    case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT:
      return apply_setting(catalog.settings, *node.variable_set_stmt, statement.location);
    case PG_QUERY__NODE__NODE_INSERT_STMT:
      refuse(statement.location,
             "INSERT is not supported, as rows are given when the query is run; for an output, "
             "write CREATE MATERIALIZED VIEW name AS SELECT ...");
    default:
      refuse(statement.location,
             "this statement is not supported; a query is made of SET, CREATE TABLE, CREATE VIEW, "
             "CREATE MATERIALIZED VIEW and a final SELECT");
  }
}

}  // namespace
}  // namespace sql

plan::Plan plan_query(std::string_view sql, const UserFunctions& functions) {
  plan::Plan plan;
  try {
    sql::with_statements(sql, [&](const std::vector<sql::Statement>& statements) {
      sql::Catalog catalog{functions};
      for (const sql::Statement& statement : statements) {
        sql::plan_statement(catalog, statement, &statement == &statements.back());
      }
      const auto end = static_cast<sql::SqlLocation>(sql.find_last_not_of(" \t\r\n") + 1);
      plan = std::move(catalog.builder).finish(end);
      plan.warnings = catalog.warnings.in_context(sql);
    });
  } catch (const sql::Refusal& refusal) {
    throw Error(Code::invalid_sql, sql::in_context(sql, refusal.location(), refusal.what()));
  }
  return plan;
}

}  // namespace hw
