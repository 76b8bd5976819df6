#include "runtime/sql/flink_tables.hpp"

#include <algorithm>

#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

// The last of the options that have one of `names`, or null.
const tree::Option* find_option(const tree::CreateTable& table, std::string_view names) {
  const tree::Option* found = nullptr;
  for (const tree::Option& option : table.options) {
    if (is_among(option.name.text, names)) found = &option;
  }
  return found;
}

std::string value_of(const tree::CreateTable& table, std::string_view names) {
  const tree::Option* option = find_option(table, names);
  return option == nullptr ? "" : option->value;
}

Duration bind_lateness(const Binder& binder, const tree::CreateTable& table) {
  const BoundExprPtr column =
      binder.bind_column("", table.watermark_column.text, table.watermark_column.location);
  const bool is_own = table.watermark->kind == tree::Expr::Kind::call &&
                      table.watermark->text == "source_watermark";
  const BoundExprPtr watermark = is_own ? nullptr : binder.bind(*table.watermark);
  if (watermark && same_expr(*watermark, *column)) return 0;
  if (watermark && watermark->is_call("-") && same_expr(*watermark->children[0], *column)) {
    const BoundExpr& delay = *watermark->children.back();
    if (delay.type == kInterval && delay.is_value() && delay.number >= 0) return delay.number;
  }
  refuse(
      table.watermark->location,
      "a watermark is a fixed time behind its column; write {0} - INTERVAL '5' SECOND, for example",
      column->text);
}

}  // namespace

tree::Options options_of_flink_table(const Binder& binder, const tree::CreateTable& table) {
  tree::Options options;
  const auto add = [&](std::string name, std::string value) {
    options.push_back({{}, {std::move(name), table.watermark_column.location}, std::move(value)});
  };
  if (const tree::Option* text = find_option(table, "csv.null-literal"))
    add("null_text", text->value);
  if (table.watermark == nullptr) return options;
  add("event_time", table.watermark_column.text);
  add("lateness", format_duration(bind_lateness(binder, table)));
  add("max_future", "off");
  const tree::Option* own = find_option(table, "scan.watermark.idle-timeout");
  const std::optional<Duration> idle = own != nullptr
                                           ? flink_duration({own->value, own->name.location})
                                           : binder.catalog.settings.idle_timeout;
  if (idle) add("idle_timeout", format_duration(*idle));
  return options;
}

void set_primary_key(const tree::CreateTable& table, Relation& relation) {
  tree::Names names = table.primary_key;
  for (const tree::ColumnDefinition& column : table.columns) {
    if (column.is_primary_key) names.push_back(column.name);
  }
  for (const tree::Name& name : names) {
    const auto column = std::ranges::find(relation.columns, name.text, &RelationColumn::name);
    if (column == relation.columns.end())
      refuse(name.location, "there is no column {} for the primary key", name.text);
    relation.primary_key.push_back(column - relation.columns.begin());
  }
  const std::string connector = value_of(table, "connector");
  const std::string format = value_of(table, "format value.format");
  relation.is_upserted =
      !relation.is_lookup &&
      (connector == "upsert-kafka" || connector.ends_with("-cdc") ||
       is_among(format.substr(0, format.find('-')), "debezium canal maxwell ogg"));
}

tree::CreateTable merged_with(const tree::CreateTable& table, const tree::CreateTable& model) {
  tree::CreateTable merged = table;
  merged.columns.insert(merged.columns.begin(), model.columns.begin(), model.columns.end());
  merged.options.insert(merged.options.begin(), model.options.begin(), model.options.end());
  if (merged.primary_key.empty()) merged.primary_key = model.primary_key;
  if (merged.watermark != nullptr) return merged;
  merged.watermark = model.watermark;
  merged.watermark_column = model.watermark_column;
  return merged;
}

void note_connector(Warnings& warnings, const tree::CreateTable& table, bool is_output) {
  const tree::Option* connector = find_option(table, "connector connector.type");
  if (connector == nullptr || is_among(connector->value, "print blackhole")) return;
  std::string place = value_of(table, "path connector.path");
  if (place.starts_with("file://")) place.erase(0, 7);
  if (connector->value.ends_with("kafka")) {
    place = fmt::format("kafka://{}/{}", value_of(table, "properties.bootstrap.servers"),
                        value_of(table, "topic"));
  }
  warnings.add(connector->name.location,
               "the connector '{}' opens nothing here; --{} {}={} stands for it",
               excerpt(connector->value), is_output ? "output" : "input", table.name.text,
               place.empty() ? "FILE" : place);
}

}  // namespace hw::sql
