#include <algorithm>

#include "runtime/sql/catalog.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/table_options.hpp"

namespace hw::sql {
namespace {

plan::Table check_options(const TableOptions& options) {
  for (const char* name : {"lateness", "max_future", "max_jump", "idle_timeout"}) {
    if (options.is_given(name) && !options.is_given("event_time")) {
      refuse(options.location(name), "a lookup table has no {}; add event_time = 'column'", name);
    }
  }
  return {options.duration("lateness", 0, "a length of time such as '10 seconds'"),
          options.duration_or_off("max_future", 0), options.duration_or_off("max_jump", 1),
          options.duration_or_off("idle_timeout", 1), options.all()};
}

std::int32_t find_event_time(const TableOptions& options,
                             const std::vector<RelationColumn>& columns) {
  const std::string& name = options.text("event_time");
  std::vector<std::string_view> known;
  for (const RelationColumn& column : columns) {
    if (column.name == name && column.type != Type::timestamp) {
      refuse(column.location,
             "the event time {} must be a TIMESTAMP; declare it so, and set time_unit if inputs "
             "spell it as a number",
             name);
    }
    if (column.name == name) return static_cast<std::int32_t>(known.size());
    known.push_back(column.name);
  }
  refuse(options.location("event_time"), "there is no column {}{}", excerpt(name),
         suggest(excerpt(name), known, "; name one of the table's TIMESTAMP columns"));
}

}  // namespace

Relation plan_table(Catalog& catalog, const PgQuery__CreateStmt& table, std::uint32_t stream) {
  const SqlLocation location = table.relation->location;
  allow_only(table.base, {"relation", "table_elts", "options", "if_not_exists"}, location);
  TableOptions options({table.options, table.n_options}, catalog.settings);
  Relation relation{.is_lookup = !options.is_given("event_time")};
  const Timing untimed =
      Timing::none(relation.is_lookup ? "its table is not declared WITH (event_time = 'column')"
                                      : "it is not its table's event_time");
  std::vector<Type> types;
  std::vector<std::string_view> time_columns;
  for (const ParseNode* element : ParseNodes(table.table_elts, table.n_table_elts)) {
    if (element->node_case != PG_QUERY__NODE__NODE_COLUMN_DEF) {
      refuse(location_of(*element, location),
             "constraints and LIKE are not supported; list only columns");
    }
    const PgQuery__ColumnDef& column = *element->column_def;
    allow_only(column.base, {"colname", "type_name", "is_local"}, column.location);
    types.push_back(column_type(*column.type_name));
    relation.columns.push_back({column.colname, types.back(), untimed, column.location});
    if (types.back() == Type::timestamp) time_columns.emplace_back(column.colname);
  }
  if (types.empty()) refuse(location, "a table needs at least one column");
  options.resolve_times(time_columns, catalog.warnings);

  PlanBuilder& builder = catalog.builder;
  relation.node = builder.add_node({check_options(options), {}, types, stream});
  if (relation.is_lookup) {
    builder.add_description(relation.node, "a lookup table, loaded whole before any stream row");
  } else {
    const std::int32_t time_column = find_event_time(options, relation.columns);
    builder.stream(stream).time_column = time_column;
    relation.columns[time_column].timing = {};
    builder.add_description(
        relation.node,
        fmt::format(
            "event time {}, lateness {}, max_future {}, idle_timeout {}{}",
            excerpt(options.text("event_time")), excerpt(options.text("lateness")),
            excerpt(options.text("max_future")), excerpt(options.text("idle_timeout")),
            options.is_given("max_jump") ? ", max_jump " + excerpt(options.text("max_jump")) : ""));
  }
  builder.complete_stream(stream, relation);
  return relation;
}

}  // namespace hw::sql
