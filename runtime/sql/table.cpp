#include <algorithm>

#include "runtime/sql/flink_tables.hpp"
#include "runtime/sql/from_item.hpp"
#include "runtime/sql/literals.hpp"
#include "runtime/sql/table_options.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// A ROW becomes its fields, with dots in their names.
void flatten(const Catalog& catalog, const TypedName& column, std::vector<TypedName>& columns) {
  if (columns.size() == kMaxColumns)
    refuse(column.location, "a stream may have up to {} columns", kMaxColumns);
  if (!is_kind(column.type, kRow)) return columns.push_back(column);
  for (const TypedName& field : catalog.row_types[parameter_of(column.type)]) {
    flatten(catalog, {column.name + '.' + field.name, field.type, field.location}, columns);
  }
}

void add_if_given(Catalog& catalog, const tree::ColumnDefinition& column,
                  std::vector<TypedName>& columns) {
  if (column.generated != nullptr) return;
  flatten(catalog, {column.name.text, column_type(catalog, *column.type), column.name.location},
          columns);
}

// A column of a table, and the expression that generates it if it is not given.
struct TableColumn {
  BoundExprPtr column;
  BoundExprPtr generator{};
};

// A generated column may read all the given ones, and the generated ones before it.
std::vector<TableColumn> bind_columns(Catalog& catalog, const tree::CreateTable& table,
                                      Scope& scope) {
  std::vector<std::vector<TableColumn>> by_definition(table.columns.size());
  const auto add = [&](std::size_t index, const TypedName& name, const BoundExprPtr& generator) {
    if (scope.size() == kMaxColumns)
      refuse(name.location, "a stream may have up to {} columns", kMaxColumns);
    scope.push_back(
        {table.name.text, name.name, catalog.add_column(name.name, name.type, name.location)});
    if (name.type != kProcessingTime)
      by_definition[index].push_back({scope.back().expr, generator});
  };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::vector<TypedName> fields;
    add_if_given(catalog, table.columns[i], fields);
    for (const TypedName& field : fields) add(i, field, nullptr);
  }
  if (scope.empty()) refuse(table.name.location, "a table needs at least one column");
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto& [name, type, generated, is_metadata, is_primary_key] = table.columns[i];
    if (generated == nullptr) continue;
    BoundExprPtr value = Binder{scope, catalog}.bind_or_processing_time(*generated);
    require_row_value(value, "a generated column");
    value = type == nullptr ? default_to_text(value)
                            : assign(value, column_type(catalog, *type), name.text);
    catalog.builder.count_expr_nodes(value->size, name.location);
    add(i, {name.text, value->type, name.location}, value);
  }
  std::vector<TableColumn> columns;
  for (const auto& some : by_definition) columns.insert(columns.end(), some.begin(), some.end());
  return columns;
}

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

// Readers of inputs learn from the options which columns they need not fill, and which hold JSON.
void add_generators(PlanBuilder& builder, std::size_t node,
                    const std::vector<TableColumn>& columns) {
  auto& table = std::get<plan::Table>(builder.node(node).operation);
  RowLayout layout;
  for (const TableColumn& each : columns) layout.append(each.column);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [column, generator] = columns[i];
    table.options[column->text + ".json"] = is_stored_as_json(column->type) ? "true" : "false";
    table.options[column->text + ".generated"] = generator ? "true" : "false";
    if (!generator) continue;
    table.generated.push_back({i, builder.compiler().compile(*generator, layout)});
    builder.add_description(
        node, fmt::format("generate {} as {}", excerpt(column->text), describe(*generator)));
  }
}

void set_event_time(PlanBuilder& builder, std::uint32_t stream, const TableOptions& options,
                    Relation& relation) {
  if (relation.is_lookup)
    return builder.add_description(relation.node,
                                   "a lookup table, loaded whole before any stream row");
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

}  // namespace

Relation plan_table(Catalog& catalog, const tree::CreateTable& table, std::uint32_t stream) {
  Scope scope;
  const std::vector<TableColumn> columns = bind_columns(catalog, table, scope);
  const bool is_flink = catalog.settings.dialect == Dialect::flink;
  TableOptions options(is_flink ? options_of_flink_table({scope, catalog}, table) : table.options,
                       catalog.settings);
  Relation relation{.is_lookup = !options.is_given("event_time")};
  const Timing untimed =
      Timing::none(!relation.is_lookup ? "it is not its table's event_time"
                   : is_flink          ? "its table has no WATERMARK"
                                       : "its table is not declared WITH (event_time = 'column')");
  std::vector<Type> types;
  std::vector<std::string_view> time_columns;
  for (const auto& [column, generator] : columns) {
    types.push_back(stored_type(column->type));
    relation.columns.push_back({column->text, column->type, untimed, column->location});
    if (column->type == Type::timestamp) time_columns.emplace_back(column->text);
  }
  for (const ScopeColumn& name : scope) {
    if (name.expr->type == kProcessingTime) relation.processing_times.push_back(name.column);
  }
  options.resolve_times(time_columns, catalog.warnings);

  PlanBuilder& builder = catalog.builder;
  relation.node = builder.add_node({check_options(options), {}, types, stream});
  add_generators(builder, relation.node, columns);
  set_event_time(builder, stream, options, relation);
  if (is_flink) set_primary_key(table, relation);
  builder.complete_stream(stream, relation);
  return relation;
}

std::vector<TypedName> inserted_columns(Catalog& catalog, const tree::CreateTable& table) {
  std::vector<TypedName> columns;
  for (const tree::ColumnDefinition& column : table.columns) add_if_given(catalog, column, columns);
  return columns;
}

}  // namespace hw::sql
